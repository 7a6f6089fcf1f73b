#include "limbic/train/html_report.h"

#include <algorithm>
#include <cmath>

#include "limbic/datasets/text.h"
#include "limbic/kernels/function_ref.h"

namespace limbic {
namespace {

constexpr const char* style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430; max-width: 72em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { margin-top: 2em; border-bottom: 1px solid #ccd } h3 { font-size: 1em; margin: 1.5em 0 .3em }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #e4e6ec; white-space: nowrap }
.text { text-align: left } .generated { background: #fff3cd; padding: .6em 1em } li { overflow-wrap: anywhere }
svg { max-width: 100%; font-size: 12px } summary { cursor: pointer; margin-top: 1em }
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    switch (letter) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      default: html += letter;
    }
  }
  return html;
}

/// `cell_style` gives the CSS of the cell at a row and column.
std::string table(const TextTable& rows, Index text_columns, FunctionRef<std::string(Index, Index)> cell_style) {
  std::string html = "<div class=scroll><table>\n";
  for (Index row = 0; row < std::ssize(rows); ++row) {
    html += "<tr>";
    for (Index column = 0; column < std::ssize(rows[row]); ++column) {
      const std::string css = row > 0 ? cell_style(row, column) : "";
      html += fmt::format("<{0}{1}{2}>{3}</{0}>", row == 0 ? "th" : "td", column < text_columns ? " class=text" : "",
                          css.empty() ? "" : " style=\"" + css + '"', escaped(rows[row][column]));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string table(const TextTable& rows, Index text_columns) {
  return table(rows, text_columns, [](Index, Index) { return std::string(); });
}

/// A bar behind each model's accuracy.
std::string comparison(const Results& results) {
  return table(score_table(results), 2, [&](Index row, Index column) {
    const double percent = 100 * results.models[row - 1].over_folds(&Scores::accuracy).mean;
    return column != 2 ? "" : fmt::format("background:linear-gradient(90deg,#bfd6f6 {:.0f}%,#f3f5f9 0)", percent);
  });
}

/// Each cell is shaded by its share of the true class.
std::string confusion(const ModelResult& model, std::span<const std::string> classes) {
  const Scores scores = model.pooled();
  return table(confusion_table(model, classes), 1, [&](Index row, Index column) {
    if (column < 1 || column > std::ssize(classes) || scores.confusion[row - 1][column - 1] == 0) return std::string();
    const double share = static_cast<double>(scores.confusion[row - 1][column - 1]) / scores.classes[row - 1].clips;
    return fmt::format("background:rgba(26,95,180,{:.2f}){}", share, share > 0.6 ? ";color:#fff" : "");
  });
}

/// The training loss against the epoch, with a line for each fold.
std::string learning_curves(const ModelResult& model) {
  constexpr double left = 50, top = 10, width = 560, height = 200;
  Index epochs = 0;
  double highest = 0;
  for (const FoldResult& fold : model.folds) {
    epochs = std::max(epochs, std::ssize(fold.epochs));
    for (const Epoch& epoch : fold.epochs) highest = std::max({highest, epoch.loss, epoch.validation_loss.value_or(0)});
  }
  if (epochs < 2 || !std::isnormal(highest)) return "";
  highest = std::ceil(highest * 5) / 5;
  const auto x_of = [&](Index epoch) { return left + width * (epoch - 1) / (epochs - 1); };
  const auto y_of = [&](double loss) { return top + height * (1 - loss / highest); };

  std::string svg = fmt::format(
      "<h3>Training loss in each epoch, a colour for each fold{}</h3>\n",
      model.folds[0].epochs.empty() || !model.folds[0].epochs[0].validation_loss ? "" : "; dashed: validation loss");
  svg += "<svg width=630 viewBox='0 0 630 240' fill=#445>\n";
  for (int tick = 0; tick <= 4; ++tick) {
    const double loss = highest * tick / 4;
    svg += fmt::format("<path d='M{} {:.1f}h{}' stroke='#dde'/><text x={} y={:.1f} text-anchor=end>{:.2f}</text>\n",
                       left, y_of(loss), width, left - 6, y_of(loss) + 4, loss);
  }
  for (Index epoch = 1; epoch <= epochs; epoch += ceil_div(epochs, 15)) {
    svg += fmt::format("<text x={:.1f} y={} text-anchor=middle>{}</text>\n", x_of(epoch), top + height + 18, epoch);
  }
  for (Index fold = 0; fold < std::ssize(model.folds); ++fold) {
    std::string training;
    std::string validation;
    Index number = 0;
    for (const Epoch& epoch : model.folds[fold].epochs) {
      training += fmt::format("{:.1f},{:.1f} ", x_of(++number), y_of(epoch.loss));
      if (epoch.validation_loss)
        validation += fmt::format("{:.1f},{:.1f} ", x_of(number), y_of(*epoch.validation_loss));
    }
    svg += fmt::format(
        "<g fill=none stroke='hsl({},60%,45%)' stroke-width=1.5><title>fold {}</title>"
        "<polyline points='{}'/><polyline stroke-dasharray=4 points='{}'/></g>\n",
        (210 + 360 * fold / std::ssize(model.folds)) % 360, fold + 1, training, validation);
  }
  return svg + "</svg>\n";
}

std::string model_section(const ModelResult& model, const Results& results) {
  std::string html = fmt::format("<h2>{}</h2>\n<h3>Clips by true and predicted class ({})</h3>\n", escaped(model.name),
                                 escaped(results.split));
  html += confusion(model, results.corpus.classes);
  if (model.folds.size() > 1) {
    html += fmt::format("<h3>Each of the folds ({})</h3>\n{}", escaped(results.split), table(fold_table(model), 2));
  }
  html += learning_curves(model);
  if (model.settings.all().empty()) return html;
  TextTable settings = {{"setting", "value", "meaning"}};
  for (const Setting& setting : model.settings.all()) settings.push_back({setting.key, setting.text(), setting.help});
  return html + "<details><summary>Settings</summary>\n" + table(settings, 3) + "</details>\n";
}

std::string list(const std::string& heading, std::span<const std::string> items) {
  if (items.empty()) return "";
  std::string html = fmt::format("<h3>{}</h3>\n<ul>\n", heading);
  for (const std::string& item : items) html += fmt::format("<li>{}</li>\n", escaped(item));
  return html + "</ul>\n";
}

}  // namespace

std::string html_report(const Results& results) {
  const Corpus& corpus = results.corpus;
  std::vector<std::string> names;
  names.reserve(results.models.size());
  for (const ModelResult& model : results.models) names.push_back(model.name);
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content='width=device-width'>\n"
      "<title>limbic: {0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<p>{2}. Seed {3}.</p>\n",
      escaped(listed(names)), style, escaped(describe(corpus)), results.seed);
  if (corpus.generated)
    html += "<p class=generated>This data is generated. Its scores say nothing of real people.</p>\n";
  html += comparison(results);
  if (results.models.at(0).folds.size() > 1) {
    html += "<p>Scores count clips: the mean over the folds ± their standard deviation.</p>\n";
  }
  html += list("Notes", corpus.notes);
  for (const ModelResult& model : results.models) html += model_section(model, results);

  std::vector<std::string> unusable;
  unusable.reserve(corpus.unusable.size());
  for (const UnusableFile& file : corpus.unusable) unusable.push_back(to_string(file));
  return html + list("Unusable files, left out", unusable) + "</html>\n";
}

}  // namespace limbic
