; An item that returns early still goes round the one barrier that the others wait at.
; RUN: run-pass common-barrier %s | FileCheck %s
; CHECK: @reach_rounds
; CHECK-COUNT-1: ret void
; CHECK-NOT: ret void
declare i64 @reach_builtin_local_id(i32)
declare void @reach_builtin_barrier()
define void @kernel() {
  %id = call i64 @reach_builtin_local_id(i32 0)
  %first = icmp eq i64 %id, 0
  br i1 %first, label %leave, label %wait
leave:
  ret void
wait:
  call void @reach_builtin_barrier()
  ret void
}
