#include "libcore/findings/not_checked.hpp"

namespace ompitool {

NotChecked gaps_in_lint(const Findings& findings) {
  NotChecked gaps;
  const auto add_gap = [&](FindingId id, std::string Finding::*subject, const char* why) {
    Strings subjects;
    for (const auto& finding : findings) {
      if (finding.id == id) {
        subjects.push_back(finding.*subject);
      }
    }

    if (!subjects.empty()) {
      gaps.push_back({abridged(subjects), why});
    }
  };
  add_gap("name.unchecked", &Finding::evidence, "nothing that is installed here lists these names");
  add_gap("name.not-built", &Finding::evidence, "their components are not built here");
  add_gap("rules.unchecked", &Finding::file, "the names of han's own algorithms are not known");
  return gaps;
}

}  // namespace ompitool
