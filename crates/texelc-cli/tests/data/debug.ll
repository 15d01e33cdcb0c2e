; debug.bc is this file after `llvm-as-22`.
define amdgpu_ps float @main(float %x, float %y) !dbg !3 {
  %sum = fadd float %x, %y, !dbg !6
  %product = fmul float %sum, %y, !dbg !7
  ret float %product, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "tint.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, line: 1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIFile(filename: "inner.h", directory: "")
!5 = distinct !DILexicalBlock(scope: !3, file: !4, line: 6)
!6 = !DILocation(line: 3, column: 5, scope: !3)
!7 = !DILocation(line: 7, column: 5, scope: !5)
!8 = !DISubroutineType(types: !{})
