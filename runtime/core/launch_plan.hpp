#pragma once

#include "core/geometry.hpp"
#include "core/kernel.hpp"

namespace reach::core {

/// What a driver passes to a kernel.
struct launch_parameter {
  abi::launch_header header{};
  std::array<std::byte, abi::max_parameter_bytes - sizeof(abi::launch_header)> arguments;
};

/// The code and the groups for one launch. It must live until the launch has been submitted.
class launch_plan {
public:
  /// Puts the sizes in `header`. `block` holds the packed arguments.
  launch_plan(const device_properties& device, const format::kernel& description, loaded_kernel& loaded,
              const reach_grid& grid, abi::launch_header& header, const std::byte* block)
      : device_(device), header_(header),
        bytes_(abi::parameter_bytes(description.signature.size, description.signature.alignment)),
        needs_{description.observes_groups, description.dimensions_read, loaded.general->max_group_items(),
               description.local_bytes},
        groups_(plan_launch(grid, needs_, device, header)),
        chosen_(is_empty() ? specializer::choice() : loaded.variants.choose(grid, header, groups_, block)),
        code_(is_specialized() ? *chosen_.variant : *loaded.general) {
    if (is_specialized() && !description.observes_groups &&
        (!device.is_host || chosen_.merged_items.group_width != 0)) {
      needs_.max_group_items = code_.max_group_items();
      needs_.merged_items = chosen_.merged_items;
      groups_ = plan_launch(grid, needs_, device, header);
    }
  }

  [[nodiscard]] bool is_empty() const { return groups_[0] == 0; }
  [[nodiscard]] bool is_specialized() const { return chosen_.variant != nullptr; }

  /// A range that is too large for the driver goes in parts.
  void submit(stream& to) const {
    auto& [x, y, z] = header_.first_group;
    size3 part{};
    for (z = 0; z < groups_[2]; z += part[2]) {
      for (y = 0; y < groups_[1]; y += part[1]) {
        for (x = 0; x < groups_[0]; x += part[0]) {
          for (unsigned d = 0; d < abi::dimensions; ++d)
            part[d] = std::min(device_.max_groups[d], groups_[d] - header_.first_group[d]);
          to.launch(code_, header_, bytes_, part);
        }
      }
    }
  }

private:
  const device_properties& device_;
  abi::launch_header& header_;
  std::size_t bytes_;
  launch_needs needs_;
  size3 groups_;
  specializer::choice chosen_;
  program& code_;
};

} // namespace reach::core
