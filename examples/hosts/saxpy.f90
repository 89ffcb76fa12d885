! Compiles a kernel and launches it on Fortran arrays.
program saxpy_example
  use reach
  implicit none

  character(*), parameter :: source = &
    "#include <reach/kernel.hpp>"//new_line("a")// &
    "[[reach::kernel]] void saxpy(REAL a, const REAL* x, REAL* y) {"// &
    "  const std::size_t i = reach::global_id();"// &
    "  y[i] += a * x[i];"// &
    "}"
  integer, parameter :: n = 1000
  type(reach_queue) :: q
  type(reach_options) :: options
  type(reach_module) :: kernels
  type(reach_kernel) :: saxpy
  type(reach_buffer) :: x, y
  real(8) :: values(n)
  integer :: i

  call q%create()
  call options%define("REAL", "double")
  call kernels%compile(q, source, options)
  call kernels%find_kernel("saxpy", saxpy)

  values = [(i, i=0, n - 1)]
  call x%create(q, n, 0d0)
  call y%create(q, n, 1d0)
  call q%write(x, values)
  call q%launch(saxpy, n, [reach_arg(2d0), reach_arg(x), reach_arg(y)])
  call q%read(y, values)
  print "(a, i0)", "the last element is ", nint(values(n))

  call x%destroy()
  call y%destroy()
  call kernels%destroy()
  call options%destroy()
  call q%destroy()
end program
