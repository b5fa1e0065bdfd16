#include "profiles/tune/journal.hpp"

#include <random>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"

namespace ompitool {

Journal::Journal(fs::path path, const std::string& signature, bool resume, const Progress& progress)
    : path_(std::move(path)), seed_(std::random_device()()) {
  if (path_.empty()) return;
  if (resume) {
    load(signature);
  } else {
    if (path_exists(path_)) {
      fs::rename(path_, path_.string() + ".old");
      progress.notice(
          fmt::format("starting afresh; an unfinished run's state is now in {}.old (--resume would have continued it)",
                      path_.string()));
    }
    write_atomically(path_, to_text({{"schema", 1}, {"signature", signature}, {"seed", seed_}}));
  }
  file_.open(path_, std::ios::app);
}

void Journal::load(const std::string& signature) {
  if (!path_exists(path_))
    throw bad_input("there is nothing to resume: {} does not exist; run without --resume", path_.string());
  const Strings lines = lines_of(read_input(path_, 64 * MiB));
  const Json header = Json::parse(lines.empty() ? "" : lines[0], nullptr, false);
  if (!member(header, "seed").is_number()) throw bad_input("{} is damaged; run without --resume", path_.string());
  if (text_of(header, "signature") != signature)
    throw bad_input("{} is from another run ({}); repeat that command, or run without --resume", path_.string(),
                    text_of(header, "signature"));
  seed_ = header["seed"];
  for (const auto& line : lines)  // a line cut short by a crash does not parse
    if (Json entry = Json::parse(line, nullptr, false); entry.contains("key"))
      saved_[text_of(entry, "key")].push_back(std::move(entry));
}

Json Journal::remember(const std::string& key, const std::function<Json()>& compute) {
  Json entry;
  if (auto& queue = saved_[key]; !queue.empty()) {
    entry = std::move(queue.front());
    queue.pop_front();
    ++replayed_;
  } else {
    Json value = compute();
    // Whatever happened since the last entry is charged to this one, so the clock misses nothing.
    entry = {{"key", key}, {"value", std::move(value)}, {"seconds", now_seconds() - last_tick_}};
    file_ << '\n' << to_text(entry) << std::flush;
  }
  last_tick_ = now_seconds();
  clock_ += entry.at("seconds").get<double>();
  return entry.at("value");
}

void Journal::discard() {
  std::error_code error;
  if (!path_.empty()) fs::remove(path_, error);
}

}  // namespace ompitool
