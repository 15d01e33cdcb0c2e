//! AMD GCN and RDNA instructions (GFX6 to GFX12): encode, decode, parse and print.
