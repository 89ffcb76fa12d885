! More of the language, with the interface of examples/languages. The sums are right only if all of it works.
subroutine everyday(values, count, sums) bind(c)
  use, intrinsic :: iso_c_binding
  use reach_kernel
  implicit none
  integer(c_size_t), value :: count
  integer(c_int32_t), intent(in) :: values(512, 0:*)
  integer(c_int32_t), intent(inout) :: sums(0:*)
  real(c_double), allocatable :: own(:)

  if (mod(count, 2) /= 0) error stop "an odd count"
  if (reach_local_id(0) /= 0) return
  allocate(own(512))
  own(:) = values(:, reach_group_id(0))
  if (any(nint(mod(real(own), 2.0)) /= mod(values(:, reach_group_id(0)), 2))) error stop
  sums(reach_group_id(0)) = nint(dot_product(own * modulo(own, 2d0), own))
end subroutine
