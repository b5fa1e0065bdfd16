#pragma once

#include <deque>
#include <fstream>

#include "libcore/base/deadline.hpp"
#include "libcore/base/files.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/progress.hpp"

namespace ompitool {

/// Keeps every measurement as it is made. The search runs on this journal's clock and seed, so a
/// resumed run replays the same decisions from the file and then simply carries on.
class Journal {
 public:
  /// An empty path keeps nothing. `signature` is what a resumed run must have in common with the first.
  Journal(fs::path path, const std::string& signature, bool resume, const Progress& progress);

  /// The next saved value under this key, or else a new one.
  Json remember(const std::string& key, const std::function<Json()>& compute);
  /// Seconds, with replayed measurements counted at what they took.
  [[nodiscard]] double clock() const { return clock_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] std::size_t replayed() const { return replayed_; }
  /// After success.
  void discard();

 private:
  void load(const std::string& signature);

  fs::path path_;
  std::ofstream file_;
  std::map<std::string, std::deque<Json>> saved_;
  std::uint64_t seed_;
  std::size_t replayed_ = 0;
  double clock_ = 0, last_tick_ = now_seconds();
};

}  // namespace ompitool
