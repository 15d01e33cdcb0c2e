// y = a * x + y. The IR beside this file is from
//   clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -fno-ident -S -emit-llvm saxpy.cl
kernel void saxpy(global float *y, global const float *x, float a, uint count) {
    uint i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x()
           + __builtin_amdgcn_workitem_id_x();
    if (i < count)
        y[i] += a * x[i];
}
