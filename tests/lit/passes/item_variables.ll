; A variable that a callee uses is passed to it; one that only the entry point uses has a place of its own.
; RUN: run-pass item-variables %s | FileCheck %s --implicit-check-not=@reach_item_
@reach_item_own = external global i64
@reach_item_shared = external global i32

; CHECK: define internal void @callee(ptr
; CHECK: store i32 1
define internal void @callee() {
  store i32 1, ptr @reach_item_shared
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK: %[[STATE:.*]] = alloca { i32 }
; CHECK: store i32 0
; CHECK: %[[OWN:.*]] = alloca i64
; CHECK: store i64 0, ptr %[[OWN]]
; CHECK: call void @callee(ptr %[[STATE]])
define void @kernel() {
  store i64 2, ptr @reach_item_own
  call void @callee()
  ret void
}
