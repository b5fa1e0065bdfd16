#include "libcore/base/data_files.hpp"

#include "libcore/base/environment.hpp"
#include "libcore/base/yaml.hpp"

namespace ompitool {

void read_data_file(const std::string& name, const std::function<void(NodeReader)>& read) {
  const fs::path path = data_folder() / name;
  const auto text = try_read(path);
  if (!text) {
    throw unavailable("cannot read {}: {}; install ompitool again", path.string(), system_reason());
  }

  try {
    read(reader_of(parse_yaml(*text, path).root));
  } catch (const Error& error) {
    throw unavailable("{} is damaged: {}; install ompitool again", path.string(), error.what());
  }
}

}  // namespace ompitool
