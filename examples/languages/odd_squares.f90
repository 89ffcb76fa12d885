! Each group adds up the squares of the odd numbers among its values. docs/languages.md says how to build it.
module kernels
  use, intrinsic :: iso_c_binding
  use reach_kernel
  implicit none
  integer(c_size_t), parameter :: chunk = 8, group_items = 64
contains
  pure integer(c_int32_t) function sum_of_odd_squares(values, count) bind(c)
    integer(c_size_t), value :: count
    integer(c_int32_t), intent(in) :: values(count)
    sum_of_odd_squares = sum(values**2, mask=mod(values, 2) /= 0)
  end function

  subroutine odd_squares(values, count, sums) bind(c)
    integer(c_size_t), value :: count
    integer(c_int32_t), intent(in) :: values(0:count - 1)
    integer(c_int32_t), intent(inout) :: sums(0:*)
    integer(c_int32_t), pointer :: partial(:)
    integer, save :: key
    integer(c_size_t) :: first

    call c_f_pointer(reach_local(key, 4 * group_items, 4_c_size_t), partial, [group_items])
    first = reach_global_id(0) * chunk
    if (first + chunk > count) error stop "too few values"
    partial(reach_local_id(0) + 1) = sum_of_odd_squares(values(first:first + chunk - 1), chunk)
    call reach_barrier()
    if (reach_local_id(0) == 0) sums(reach_group_id(0)) = sum(partial)
  end subroutine
end module
