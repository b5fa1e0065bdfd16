#include <fmt/format.h>

#include "cli/render/charts.hpp"
#include "cli/render/terminal.hpp"

namespace ompitool::cli {
namespace {

/// The sender is the row. A cell holds MB/s; 0 where a pair failed, and less where none was measured.
struct Grid {
  Grid(const AllPairsResult& measured, std::size_t most) {
    const Strings& hosts = measured.hosts;
    block = (hosts.size() + most - 1) / most;
    std::map<std::string, std::size_t> index;
    for (std::size_t position = 0; position < hosts.size(); ++position) {
      index[hosts[position]] = position / block;
      if (position % block == 0) {
        labels.push_back(hosts[position] + (block > 1 ? ".." : ""));
      }
    }

    cells.assign(labels.size(), std::vector<double>(labels.size(), -1));
    std::vector<double> all;
    for (const PairResult& pair : measured.pairs) {
      for (const auto& [from, to, value] :
           {std::tuple{pair.a, pair.b, pair.forward_mb_s}, {pair.b, pair.a, pair.backward_mb_s}}) {
        double& cell = cells[index.at(from)][index.at(to)];
        cell = cell < 0 ? value : std::min(cell, value);
        if (value > 0) {
          all.push_back(value);
        }
      }
    }

    std::sort(all.begin(), all.end());
    usual = all.empty() ? 0 : all[all.size() * 3 / 4];
  }

  /// 0 not measured, 1 failed, then 2 to 5 from slow to usual.
  [[nodiscard]] std::size_t grade(double cell) const {
    if (cell <= 0) {
      return cell < 0 ? 0 : 1;
    }

    return cell < 0.3 * usual ? 2 : cell < 0.6 * usual ? 3 : cell < 0.85 * usual ? 4 : 5;
  }

  [[nodiscard]] std::string title() const {
    return fmt::format("Bandwidth from row to column{}{}",
                       usual > 0 ? "; upper quartile: " + figure(usual) + " MB/s" : "",
                       block > 1 ? fmt::format("; each cell is the worst of {} x {} hosts", block, block) : "");
  }

  std::size_t block;
  Strings labels;
  std::vector<std::vector<double>> cells;
  double usual;
};

const Strings grade_names = {"not measured", "failed", "under 30%", "under 60%", "under 85%", "usual"};

}  // namespace

std::string terminal_heat_map(const AllPairsResult& measured) {
  static const Strings marks = {"   ", " X ", " # ", " + ", " : ", " . "},
                       styles = {"0", "97;45", "97;41", "30;43", "30;102", "30;42"};
  const Grid grid(measured, 32);
  std::size_t margin = 0;
  for (const auto& label : grid.labels) {
    margin = std::max(margin, label.size());
  }

  std::string text = styled(grid.title(), "1") + "\n" + std::string(margin + 4, ' ');
  for (std::size_t column = 0; column < grid.labels.size(); ++column) {
    text += fmt::format("{:>2} ", column + 1);
  }

  for (std::size_t row = 0; row < grid.labels.size(); ++row) {
    text += fmt::format("\n{:<{}} {:>2} ", grid.labels[row], margin, row + 1);
    for (const double cell : grid.cells[row]) {
      text += styled(marks[grid.grade(cell)], styles[grid.grade(cell)]);
    }
  }

  text += "\n";
  for (std::size_t grade = marks.size() - 1; grade > 0; --grade) {
    text += styled(marks[grade], styles[grade]) + grade_names[grade] + " ";
  }

  return text + "\n";
}

std::string svg_heat_map(const AllPairsResult& measured) {
  static const Strings colours = {"#f3f3f3", "#222", "#d7301f", "#fc8d59", "#bdd7e7", "#4a98c9"};
  const Grid grid(measured, 100);
  const std::size_t count = grid.labels.size(), side = std::clamp<std::size_t>(1000 / count, 10, 46), margin = 100;
  std::string svg =
      fmt::format(R"svg(<h2>{0}</h2><svg viewBox="0 0 {1} {1}" width="{1}" role="img"><title>{0}</title>)svg",
                  html_escaped(grid.title()), margin + count * side);
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t middle = margin + row * side + side / 2;
    svg += fmt::format(
        R"svg(<text x="94" y="{0}" dy="4" text-anchor="end">{1}</text><text transform="translate({0},94) rotate(-90)" dy="4">{1}</text>)svg",
        middle, html_escaped(grid.labels[row]));
    for (std::size_t column = 0; column < count; ++column) {
      const double cell = grid.cells[row][column];
      svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}"><title>{} to {}: {}</title></rect>)",
                         margin + column * side, margin + row * side, side - 1, side - 1, colours[grid.grade(cell)],
                         html_escaped(grid.labels[row]), html_escaped(grid.labels[column]),
                         cell > 0 ? figure(cell) + " MB/s" : grade_names[grid.grade(cell)]);
      if (cell > 0 && side > 40) {
        svg += fmt::format(R"(<text x="{}" y="{}" dy="4" text-anchor="middle" pointer-events="none">{}</text>)",
                           margin + column * side + side / 2, middle, figure(cell));
      }
    }
  }

  svg += "</svg><p>";
  for (std::size_t grade = colours.size(); grade-- > 0;) {
    svg += fmt::format(R"(<span style="color:{}">&#9632;</span> {} &nbsp;)", colours[grade], grade_names[grade]);
  }

  return svg + "</p>\n";
}

}  // namespace ompitool::cli
