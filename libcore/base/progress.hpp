#pragma once

#include <functional>
#include <ompitool/importance.hpp>
#include <string_view>

namespace ompitool {

/// Where a long operation says what it is doing. The default one says nothing.
class Progress {
 public:
  using Receiver = std::function<void(Importance, std::string_view)>;

  Progress() = default;
  explicit Progress(Receiver receiver) : receiver_(std::move(receiver)) {}

  void tick(std::string_view text) const { say(Importance::tick, text); }
  void step(std::string_view text) const { say(Importance::step, text); }
  void notice(std::string_view text) const { say(Importance::notice, text); }

  void say(Importance importance, std::string_view text) const {
    if (receiver_) {
      receiver_(importance, text);
    }
  }

 private:
  Receiver receiver_;
};

}  // namespace ompitool
