; RUN: run-pass layout %s | FileCheck %s
target datalayout = "e-i64:64-i128:128-f80:128"
; CHECK: getelementptr i8, ptr %{{.*}}, i64 16
define ptr @kernel(ptr %p) {
  %field = getelementptr {i8, x86_fp80}, ptr %p, i64 0, i32 1
  ret ptr %field
}
