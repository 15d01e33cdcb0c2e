//! Internal to texelc, with no stable interface: LLVM IR data, readers, checker and printer.
