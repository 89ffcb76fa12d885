// x86's bit instructions that IR has no operation for. `Width` is that of the instruction's data.
#include "Support.h"

extern "C" {

uint64_t reach_device_crc32(uint64_t Crc, uint64_t Data, uint32_t Width) {
  constexpr uint32_t Castagnoli = 0x82F63B78;
  auto State = static_cast<uint32_t>(Crc);
  for (; Width != 0; --Width, Data >>= 1U)
    State = (State >> 1U) ^ (((State ^ Data) & 1U) != 0 ? Castagnoli : 0);
  return State;
}

uint64_t reach_device_pdep(uint64_t Source, uint64_t Mask, uint32_t /*Width*/) {
  uint64_t Result = 0;
  for (; Mask != 0; Mask &= Mask - 1, Source >>= 1U)
    Result |= (Source & 1U) != 0 ? Mask & -Mask : 0;
  return Result;
}

uint64_t reach_device_pext(uint64_t Source, uint64_t Mask, uint32_t /*Width*/) {
  uint64_t Result = 0;
  for (uint64_t Bit = 1; Mask != 0; Mask &= Mask - 1, Bit <<= 1U)
    Result |= (Source & Mask & -Mask) != 0 ? Bit : 0;
  return Result;
}

uint64_t reach_device_bzhi(uint64_t Source, uint64_t Index, uint32_t Width) {
  Index &= 0xFFU;
  return Index < Width ? Source & ((uint64_t{1} << Index) - 1) : Source;
}

uint64_t reach_device_bextr(uint64_t Source, uint64_t Control, uint32_t Width) {
  const uint64_t Start = Control & 0xFFU;
  return Start < Width ? reach_device_bzhi(Source >> Start, Control >> 8U, Width) : 0;
}
}
