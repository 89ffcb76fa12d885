! It uses Fortran's input and output.
subroutine runtime(number) bind(c)
  use, intrinsic :: iso_c_binding
  integer(c_int), value :: number
  print *, number
end subroutine
