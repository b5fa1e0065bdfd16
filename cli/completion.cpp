#include "cli/command.hpp"
#include "libcore/base/files.hpp"

namespace ompitool::cli {
namespace {

Strings names_in(Report (*operation)(const Options&), Options options, const char* list) {
  Strings names;
  try {
    const Report report = operation(options.add("timeout", "5"));
    for (std::size_t index = 0; index < report.size(list); ++index) {
      const std::string entry = list + ("/" + std::to_string(index));
      names.push_back(report.value(entry + "/name"));
      for (std::size_t synonym = 0; synonym < report.size(entry + "/synonyms"); ++synonym) {
        names.push_back(report.value(entry + "/synonyms/" + std::to_string(synonym)));
      }
    }
  } catch (const Error&) {  // no MPI or no libfabric: nothing to offer
  }

  return names;
}

Strings values_for(const std::string& kind, const Strings& words) {
  if (has(kind, '|')) {
    return split(kind, "|");
  }
  if (kind.starts_with("FILE") || kind.starts_with("COMMAND") || kind == "DIR" || kind == "PATH") {
    return {":files"};
  }
  if (kind == "PROVIDER") {
    return names_in(dump_providers, {}, "/providers");
  }

  if (kind == "DEVICE") {
    Strings devices = list_folder("/sys/class/infiniband");
    append(devices, list_folder("/sys/class/net"));
    return devices;
  }

  if (!kind.starts_with("NAME") && kind != "PATTERN") {
    return {};
  }

  Options options;
  options.add("argument", words.back());
  for (std::size_t index = 0; index + 2 < words.size(); ++index) {
    if (words[index] == "--mpi" || words[index] == "--target" || words[index] == "--namespace") {
      options.add(words[index].substr(2), words[index + 1]);
    }
  }

  return names_in(params_list, options, "/parameters");
}

Strings candidates_for(const Strings& words) {
  std::vector<Option> options = global_options();
  const CommandSpec* command = nullptr;
  std::string path;
  Strings awaited;
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string& word = words[index];
    if (word == "--") {
      return {":files"};
    }
    if (word == "=") {
      continue;  // bash splits --format=json
    }

    if (!awaited.empty()) {
      awaited.erase(awaited.begin());
    } else if (word.starts_with('-')) {
      for (const auto& option : options) {
        if (word == "--" + option.name() || word == "-" + option.letter()) {
          awaited = split(option.value_in_help(), " ");
        }
      }
    } else if (command == nullptr) {
      path += word;
      command = find_by(commands(), &CommandSpec::path, path);
      if (command != nullptr) {
        append(options, command->options);
      }

      path += " ";
    }
  }

  if (!awaited.empty()) {
    return values_for(awaited[0], words);
  }

  Strings candidates;
  if (command == nullptr && !words.back().starts_with('-')) {
    for (const auto& other : commands()) {
      if (other.path.starts_with(path)) {
        candidates.push_back(split(other.path.substr(path.size()), " ")[0]);
      }
    }

    return candidates;
  }

  if (command != nullptr && !words.back().starts_with('-') && !command->operands.empty() &&
      !command->operands.starts_with("[--") && command->operands != "[HOST]") {
    return values_for(split(command->operands, "[]. ")[0], words);
  }

  candidates.emplace_back("--help");
  for (const auto& option : options) {
    candidates.push_back("--" + option.name());
  }

  return candidates;
}

}  // namespace

Strings complete(const Strings& words) {
  if (words.empty()) {
    return {};
  }

  Strings candidates = candidates_for(words);
  std::erase_if(candidates, [&](const std::string& candidate) {
    return candidate != ":files" && !candidate.starts_with(words.back());
  });
  std::sort(candidates.begin(), candidates.end());
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  return candidates;
}

}  // namespace ompitool::cli
