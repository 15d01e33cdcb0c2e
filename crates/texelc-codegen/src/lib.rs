//! Internal to texelc, with no stable interface: LLVM IR to AMD GPU machine code.
