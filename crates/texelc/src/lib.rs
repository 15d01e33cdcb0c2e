//! AMD GPU shader compiler, assembler, disassembler and verifier, with no LLVM inside.
