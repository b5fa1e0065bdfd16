#include "api/arguments.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "libcore/base/yaml.hpp"
#include "libcore/launch/host_list.hpp"

namespace ompitool {

struct Options::State {
  std::map<std::string, Strings> values;
  Progress progress;
};

struct Report::State {
  Json document;
  Status status;
};

namespace {

const Json* at_pointer(const Json& document, std::string_view pointer) {
  try {
    return &document.at(Json::json_pointer(std::string(pointer)));
  } catch (const Json::exception&) {
    return nullptr;
  }
}

/// Applies --ignore and --strict, and puts the gravest first.
Status settle_findings(Json& document, const Arguments& arguments) {
  if (!document.contains("findings")) return Status::ok;
  auto findings = document["findings"].get<Findings>();
  const Strings ignored = arguments.list("ignore");
  std::erase_if(findings, [&](const Finding& finding) { return finding.id.matches_any(ignored); });
  sort_by_severity(findings);
  document["findings"] = findings;
  for (auto& finding : document["findings"])
    if (finding.contains("hosts")) finding["host_list"] = compress_hosts(finding["hosts"]);
  const Severity failing = arguments.flag("strict") ? Severity::warning : Severity::error;
  return !findings.empty() && findings[0].severity <= failing ? Status::problem_found : Status::ok;
}

}  // namespace

Options::Options() : state_(std::make_unique<State>()) {}
Options::Options(const Options& other) : state_(std::make_unique<State>(*other.state_)) {}
Options& Options::operator=(const Options& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}
Options::~Options() = default;

Options& Options::add(std::string_view name, std::string_view value) {
  state_->values[std::string(name)].emplace_back(value);
  return *this;
}

Options& Options::on_progress(std::function<void(std::string_view)> receiver) {
  if (!receiver) return *this;
  return on_message([receiver = std::move(receiver)](Importance, std::string_view text) { receiver(text); });
}

Options& Options::on_message(std::function<void(Importance, std::string_view)> receiver) {
  state_->progress = Progress(std::move(receiver));
  return *this;
}

Report::Report(std::shared_ptr<const State> state) : state_(std::move(state)) {}
Report::Report(const Report& other) = default;
Report& Report::operator=(const Report& other) = default;
Report::~Report() = default;
Status Report::status() const { return state_->status; }
std::string Report::json() const { return to_text(state_->document, 2) + "\n"; }
std::string Report::yaml() const { return to_yaml(state_->document); }

std::string Report::value(std::string_view pointer) const {
  if (const Json* found = at_pointer(state_->document, pointer)) return scalar_text(*found);
  throw bad_input("the report has nothing at {}", pointer);
}

std::size_t Report::size(std::string_view pointer) const {
  const Json* found = at_pointer(state_->document, pointer);
  return found != nullptr && found->is_structured() ? found->size() : 0;
}

void interrupt() noexcept { request_interrupt(); }
std::string version() { return OMPITOOL_VERSION; }

Report Arguments::perform(const Options& options, const char* command, std::string_view accepted,
                          const std::function<Json(const Arguments&)>& operation) {
  Strings names = split(accepted, " ");
  append(names, {"mpi", "launcher", "timeout"});
  for (const auto& option : options.state_->values)
    if (!has(names, option.first))
      throw bad_input("{} takes no option '{}'{}", command, option.first, suggestion(option.first, names));
  const Arguments arguments(options);
  for (const auto& remark : remarks_on_unknown_ids(arguments.list("ignore"))) arguments.progress().notice(remark);
  try {
    Json document = {{"schema", 1},
                     {"tool", "ompitool"},
                     {"version", OMPITOOL_VERSION},
                     {"command", command},
                     {"conditions", {{"host", host_name()}, {"time", utc_now()}}}};
    Json body = operation(arguments);
    if (body.contains("conditions")) document["conditions"].update(body["conditions"]);
    const Status floor = body.value("status", Status::ok);
    for (const auto& item : body.items())
      if (item.key() != "conditions" && item.key() != "status") document[item.key()] = std::move(item.value());
    const Status status = std::max(floor, settle_findings(document, arguments));
    return Report(std::make_shared<Report::State>(Report::State{std::move(document), status}));
  } catch (const Error&) {
    clear_interrupt();
    throw;
  } catch (const std::exception& error) {
    throw unavailable("{} failed: {}", command, error.what());
  }
}

const Strings& Arguments::all(const std::string& name) const {
  static const Strings none;
  const auto found = options_.state_->values.find(name);
  return found != options_.state_->values.end() ? found->second : none;
}

Strings Arguments::list(const std::string& name, const Strings& choices) const {
  Strings items;
  for (const auto& item : split(join(all(name), ","), ", ")) {
    if (!choices.empty() && !has(choices, lower(item)))
      throw bad_input("--{} does not take '{}'; choose from {}", name, printable(item), join(choices));
    add_unique(items, choices.empty() ? item : lower(item));
  }
  return items;
}

std::string Arguments::choice(const std::string& name, const Strings& choices) const {
  const Strings items = list(name, choices);
  if (items.size() > 1) throw bad_input("--{} takes one value, not {}", name, join(items));
  return items.empty() ? choices[0] : items[0];
}

std::int64_t Arguments::number(const std::string& name, std::int64_t fallback, std::int64_t lowest,
                               std::int64_t highest) const {
  const auto value = given(name) ? to_integer(text(name)) : fallback;
  if (!value || (given(name) && (*value < lowest || *value > highest)))
    throw bad_input("--{} takes a whole number from {} to {}, not '{}'", name, lowest, highest, printable(text(name)));
  return *value;
}

double Arguments::seconds(const std::string& name, double fallback) const {
  return given(name) ? parse_seconds(text(name)) : fallback;
}

StringMap Arguments::pairs(const std::string& name) const {
  const Strings& words = all(name);
  if (words.size() % 2 != 0) throw bad_input("--{} takes a name and a value", name);
  StringMap map;
  for (std::size_t index = 0; index < words.size(); index += 2)
    if (map.emplace(words[index], words[index + 1]).first->second != words[index + 1])
      throw bad_input("--{} gives {} two values; keep one", name, words[index]);
  return map;
}

FleetOptions Arguments::fleet() const {
  return {given("hosts") ? parse_hosts(text("hosts")) : Strings(),
          given("launcher") ? choice("launcher", {"srun", "mpirun", "ssh"}) : "", text("remote-path"), text("mpi"),
          seconds("timeout", 30)};
}

void Arguments::forbid_together(const std::string& name, const Strings& others) const {
  for (const auto& other : others)
    if (given(name) && given(other))
      throw bad_input("--{} does not go with {}; leave one out", name,
                      other == "argument" ? all(other)[0] : "--" + other);
}

Progress Arguments::progress() const { return options_.state_->progress; }

}  // namespace ompitool
