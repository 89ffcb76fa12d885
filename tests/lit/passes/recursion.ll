; RUN: run-pass recursion %s | opt -passes='cgscc(function-attrs)' -S | FileCheck %s
; CHECK: define internal i32 @down
; CHECK-NOT: call i32 @down
; CHECK: define i32 @kernel
define internal i32 @down(i32 %n) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %end, label %more
more:
  %less = sub i32 %n, 1
  %below = call i32 @down(i32 %less)
  %sum = add i32 %below, %n
  ret i32 %sum
end:
  ret i32 0
}
define i32 @kernel(i32 %n) {
  %result = call i32 @down(i32 %n)
  ret i32 %result
}
