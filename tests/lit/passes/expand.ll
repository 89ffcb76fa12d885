; RUN: run-pass expand %s | FileCheck %s --implicit-check-not='call {{.*}}@llvm.'

; CHECK-LABEL: @between_spaces(
; CHECK: load i8
; CHECK: store i8
define void @between_spaces(ptr addrspace(1) %to, ptr %from, i64 %bytes) {
  call void @llvm.memmove.p1.p0.i64(ptr addrspace(1) %to, ptr %from, i64 %bytes, i1 false)
  ret void
}

; CHECK-LABEL: @short_move(
; CHECK-NEXT: %[[BYTES:.*]] = load i96, ptr %from
; CHECK-NEXT: store i96 %[[BYTES]], ptr %to
define void @short_move(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 12, i1 false)
  ret void
}

; CHECK-LABEL: @checked_product(
; CHECK: mul i128
define {i64, i1} @checked_product(i64 %x, i64 %y) {
  %product = call {i64, i1} @llvm.smul.with.overflow.i64(i64 %x, i64 %y)
  ret {i64, i1} %product
}
