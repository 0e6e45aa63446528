; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -global-isel -stop-before=si-lower-control-flow < %s
define { i32, i32 } @sums(i32 %a, i32 %b) {
  %moved.a = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %a, i32 177, i32 15, i32 15, i1 true)
  %moved.b = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %b, i32 177, i32 15, i32 15, i1 true)
  %first = add i32 %moved.a, %b
  %second = add i32 %moved.b, %a
  %half = insertvalue { i32, i32 } poison, i32 %first, 0
  %both = insertvalue { i32, i32 } %half, i32 %second, 1
  ret { i32, i32 } %both
}
