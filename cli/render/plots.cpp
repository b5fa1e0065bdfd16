#include <fmt/format.h>

#include <cmath>

#include "cli/render/charts.hpp"
#include "cli/render/terminal.hpp"
#include "libcore/base/units.hpp"

namespace ompitool::cli {
namespace {

struct Axis {
  double low = HUGE_VAL, high = 0;

  void include(double value) {
    if (value <= 0) {
      return;
    }

    low = std::min(low, value);
    high = std::max(high, value);
  }

  /// From 0 to 1.
  [[nodiscard]] double share(double value) const {
    return high > low ? std::clamp(std::log(value / low) / std::log(high / low), 0.0, 1.0) : 0.5;
  }

  [[nodiscard]] double at(double share) const { return low * std::pow(high / low, share); }
};

std::pair<Axis, Axis> axes_of(const std::vector<Curve>& series) {
  Axis x, y;
  for (const auto& line : series) {
    for (const auto& point : line.points) {
      x.include(point.bytes);
      for (const double value : {point.value, point.low, point.high}) {
        y.include(value);
      }
    }
  }

  return {x, y};
}

std::string size_label(double bytes) {
  return format_size(static_cast<std::uint64_t>(std::llround(bytes)));
}

}  // namespace

std::string terminal_plot(const std::string& title, const std::vector<Curve>& series) {
  constexpr int width = 60, height = 12;
  constexpr std::string_view marks = "*o+x#";
  const auto [x, y] = axes_of(series);
  if (x.high <= x.low) {
    return "";
  }

  Strings canvas(height, std::string(width, ' ')), legend;
  for (const auto& line : series) {
    const char mark = marks[legend.size() % marks.size()];
    legend.push_back(fmt::format("{} {}", mark, line.name));
    for (const auto& point : line.points) {
      canvas[static_cast<std::size_t>(std::lround((1 - y.share(point.value)) * (height - 1)))]
            [static_cast<std::size_t>(std::lround(x.share(point.bytes) * (width - 1)))] = mark;
    }
  }

  std::string text = fmt::format("\n{}   {}\n", styled(title, "1"), join(legend, "  "));
  for (int row = 0; row < height; ++row) {
    std::string& line = canvas[static_cast<std::size_t>(row)];
    line.erase(line.find_last_not_of(' ') + 1);
    text += fmt::format("{:>9} |{}\n", row % 4 == 0 || row == height - 1 ? figure(y.at(1 - row / (height - 1.0))) : "",
                        line);
  }

  return text +
         fmt::format("{:>9} +{:-<{}}\n{:>10}{:<30}{:>31}\n", "", "", width, "", size_label(x.low), size_label(x.high));
}

std::string svg_plot(const std::string& title, const std::vector<Curve>& series) {
  static const Strings colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};
  Axis x, y;
  std::tie(x, y) = axes_of(series);
  if (x.high == 0 || y.high == 0) {
    return "";
  }

  y = {y.low / 1.2, y.high * 1.2};
  const auto across = [&](double bytes) { return 70 + 440 * x.share(bytes); };
  const auto down = [&](double value) { return 290 - 240 * y.share(value); };
  std::string svg = fmt::format(
      R"(<svg viewBox="0 0 540 320" width="540" role="img"><title>{0}</title><text x="70" y="16" font-weight="bold">{0}</text>)",
      html_escaped(title));
  for (int decade = static_cast<int>(std::floor(std::log10(y.low))); std::pow(10, decade) <= y.high; ++decade) {
    for (const double step : y.high / y.low > 300 ? std::vector{1.0}
                             : y.high / y.low > 6 ? std::vector{1.0, 2.0, 5.0}
                                                  : std::vector{1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0}) {
      if (const double tick = step * std::pow(10, decade); tick >= y.low && tick <= y.high) {
        svg += fmt::format(
            R"(<path d="M70 {0:.1f}H510" stroke="#ddd"/><text x="64" y="{0:.1f}" dy="4" text-anchor="end">{1:g}</text>)",
            down(tick), tick);
      }
    }
  }

  const int stride = 1 + static_cast<int>(std::log2(x.high / x.low) / 7);
  for (int power = 0; std::ldexp(x.low, power) <= x.high; power += stride) {
    svg += fmt::format(
        R"(<path d="M{0:.1f} 50V290" stroke="#eee"/><text x="{0:.1f}" y="308" text-anchor="middle">{1}</text>)",
        across(std::ldexp(x.low, power)), size_label(std::ldexp(x.low, power)));
  }

  for (std::size_t index = 0; index < series.size(); ++index) {
    const std::string& colour = colours[index % colours.size()];
    std::string line;
    for (const auto& point : series[index].points) {
      line += fmt::format("{:.1f},{:.1f} ", across(point.bytes), down(point.value));
      if (point.low > 0) {
        svg += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="{}" stroke-width="7" opacity=".3"/>)",
                           across(point.bytes), down(point.low), down(point.high), colour);
      }

      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"><title>{}: {}</title></circle>)",
                         across(point.bytes), down(point.value), colour, size_label(point.bytes), figure(point.value));
    }

    svg += fmt::format(
        R"(<polyline points="{0}" fill="none" stroke="{1}" stroke-width="2"/><text x="{2}" y="38" fill="{1}">&#9679; {3}</text>)",
        line, colour, 70 + 88 * index, html_escaped(series[index].name));
  }

  return svg + "</svg>\n";
}

}  // namespace ompitool::cli
