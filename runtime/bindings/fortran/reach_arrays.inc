! Part of reach.f90. Fortran has no templates, so each type of array has its own entries for `write` and `read`.

subroutine write_i4(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  integer(c_int32_t), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_signed, 4, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_i4(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  integer(c_int32_t), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_signed, 4, size(values, kind=c_int64_t), error)
end subroutine

subroutine write_i8(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  integer(c_int64_t), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_signed, 8, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_i8(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  integer(c_int64_t), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_signed, 8, size(values, kind=c_int64_t), error)
end subroutine

subroutine write_i1(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  integer(c_int8_t), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_signed, 1, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_i1(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  integer(c_int8_t), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_signed, 1, size(values, kind=c_int64_t), error)
end subroutine

subroutine write_r4(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  real(c_float), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_real, 4, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_r4(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  real(c_float), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_real, 4, size(values, kind=c_int64_t), error)
end subroutine

subroutine write_r8(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  real(c_double), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_real, 8, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_r8(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  real(c_double), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_real, 8, size(values, kind=c_int64_t), error)
end subroutine

subroutine write_c4(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  complex(c_float), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_record, 8, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_c4(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  complex(c_float), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_record, 8, size(values, kind=c_int64_t), error)
end subroutine

subroutine write_c8(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  complex(c_double), intent(in), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call write_any(self, buffer, c_loc(values), kind_record, 16, size(values, kind=c_int64_t), error)
end subroutine

subroutine read_c8(self, buffer, values, error)
  class(reach_queue), intent(in) :: self
  type(reach_buffer), intent(in) :: buffer
  complex(c_double), intent(inout), contiguous, target :: values(..)
  type(reach_error), intent(out), optional :: error
  call read_any(self, buffer, c_loc(values), kind_record, 16, size(values, kind=c_int64_t), error)
end subroutine
