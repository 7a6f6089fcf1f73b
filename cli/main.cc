#include <algorithm>

#include "cli/commands.h"

namespace limbic::cli {
namespace {

struct Command {
  const char* name;
  int (*run)(Parser&);
  const char* summary;
};

constexpr Command commands[] = {
    {"demo", demo_command, "Run the whole job on a generated corpus"},
    {"inspect", inspect_command, "List a corpus's subjects, classes, durations, duplicates and unusable files"},
    {"cv", cv_command, "Cross-validate models, with no subject on both sides"},
    {"train", train_command, "Train a model on a whole corpus, and save it"},
    {"eval", eval_command, "Test a saved model on a corpus"},
    {"predict", predict_command, "Label recordings with a saved model"},
    {"features", features_command, "Write the features of recordings as CSV, ARFF or NPY"},
    {"faces", faces_command, "Find the faces in a video or photo, and draw them"},
    {"summary", summary_command, "List a model's layers, shapes, parameters, FLOPs and settings"},
    {"bench", bench_command, "Time a training step"},
    {"bench kernels", bench_kernels_command,
     "Time matrix products and convolutions; on a GPU, beside cuBLAS and cuDNN"},
    {"check", check_command, "Check every kernel against the reference, on this hardware"},
};

void print_commands() {
  print("Usage: limbic COMMAND [ARGUMENTS]\n\nEmotion recognition from sound and faces.\n\n");
  Table rows;
  for (const Command& command : commands) rows.push_back({command.name, command.summary});
  print_table(rows, 2);
  print("\nlimbic COMMAND --help describes a command, and limbic --version names this release.\n");
}

int run(std::vector<std::string> arguments) {
  if (arguments.empty()) {
    print_commands();
    return 2;
  }
  if (arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  // Common options may stand before the command's name.
  const std::size_t candidates = arguments[0].starts_with('-') ? arguments.size() : 1;
  for (std::size_t i = 0; i < candidates; ++i) {
    if (arguments[i] == "bench" && i + 1 < arguments.size() && arguments[i + 1] == "kernels") {
      arguments[i] = "bench kernels";
      arguments.erase(arguments.begin() + i + 1);
    }
    const Command* command = std::ranges::find(commands, arguments[i], &Command::name);
    if (command == std::end(commands)) continue;
    arguments.erase(arguments.begin() + i);
    Parser parser(command->name, command->summary, std::move(arguments));
    return command->run(parser);
  }
  if (arguments[0] == "--version") {
    print("limbic {}\n", LIMBIC_VERSION);
  } else if (arguments[0] == "--help" || arguments[0] == "-h") {
    print_commands();
  } else {
    throw UsageError("there is no command \"{}\" (see limbic --help)", arguments[0]);
  }
  return 0;
}

}  // namespace
}  // namespace limbic::cli

int main(int count, char** arguments) {
  using namespace limbic;
  try {
    return cli::run({arguments + 1, arguments + count});
  } catch (const cli::Parser::HelpShown&) {
    return 0;
  } catch (const UsageError& error) {
    cli::print_error(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    cli::print_error("out of memory");
  } catch (const std::exception& error) {
    cli::print_error(error.what());
  }
  return 1;
}
