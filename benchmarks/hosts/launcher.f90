integer(c_int) function launch_from_fortran(queue, kernel, items, counts, launches) bind(c)
  use, intrinsic :: iso_c_binding
  use reach
  implicit none
  type(c_ptr), value :: queue, kernel, counts
  integer(c_int), value :: items, launches
  type(reach_queue) :: q
  type(reach_kernel) :: step
  integer :: launch
  q%handle = queue
  step%handle = kernel
  do launch = 1, launches
    call q%launch(step, items, [reach_arg(1), reach_pointer(counts)])
  end do
  call q%wait()
  launch_from_fortran = 0
end function
