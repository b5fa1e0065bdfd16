#pragma once

#include <deque>
#include <fstream>

#include "libcore/base/deadline.hpp"
#include "libcore/base/progress.hpp"
#include "libcore/base/record.hpp"
#include "profiles/tune/search/runner.hpp"

namespace ompitool {

/// Keeps every measurement as it is made. The search runs on this journal's clock and seed, so a
/// resumed run replays the same decisions from the file and then simply carries on.
class Journal {
 public:
  /// An empty path keeps nothing. `signature` is what a resumed run must have in common with the first.
  Journal(fs::path path, const std::string& signature, bool resume, const Progress& progress);

  /// The next saved record under this key, or else the one that `compute` returns.
  template <typename Compute>
  auto remember(const std::string& key, const Compute& compute) {
    return deserialise<decltype(compute())>(remember_text(key, [&] { return serialise(compute()); }));
  }

  /// Seconds, with replayed measurements counted at what they took.
  [[nodiscard]] double clock() const { return clock_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] std::size_t replayed() const { return replayed_; }
  /// How many saved records under such a key this run has not asked for: a larger budget changes its decisions.
  [[nodiscard]] std::size_t unused(const std::string& key_prefix) const;
  /// After success.
  void discard();

 private:
  struct Entry {
    std::string key;
    /// A record, as JSON.
    std::string value;
    double seconds = 0;

    OMPITOOL_FIELDS(key, value, seconds)
  };

  void load(const std::string& signature);
  std::string remember_text(const std::string& key, const std::function<std::string()>& compute);

  fs::path path_;
  std::ofstream file_;
  std::map<std::string, std::deque<Entry>> saved_;
  std::uint64_t seed_;
  std::size_t replayed_ = 0;
  double clock_ = 0;
  double last_tick_ = now_seconds();
};

}  // namespace ompitool
