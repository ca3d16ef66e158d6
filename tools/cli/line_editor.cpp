#include "tools/cli/line_editor.h"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "engine/display_text.h"
#include "planner/session/session.h"
#include "runtime/text.h"

namespace jaldi {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr std::size_t kMostChoicesShown = 200;
constexpr std::size_t kChoicesWidth = 78;

EditLine* start_editor() {
  // Statements are UTF-8 whatever the locale, and in the "C" locale libedit would drop all but ASCII.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return el_init("jaldi", stdin, stderr, stderr);
}

std::string listed_choices(const std::vector<std::string>& choices) {
  const std::span shown = std::span(choices).first(std::min(choices.size(), kMostChoicesShown));
  const std::string text = visible(join(shown, " ")) + (shown.size() < choices.size() ? " ..." : "");
  return "\n" + join(wrap(text, kChoicesWidth), "\n") + "\n";
}

}  // namespace

LineEditor::LineEditor(std::optional<std::string> history_file, Completer completer, Interrupts& interrupts)
    : history_file_(std::move(history_file)),
      completer_(std::move(completer)),
      keyboard_(STDIN_FILENO, "standard input", interrupts),
      screen_(STDERR_FILENO, "standard error", interrupts),
      history_(history_init(), history_end),
      editor_(start_editor(), el_end) {
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  if (history_file_) history(history_.get(), &event, H_LOAD, history_file_->c_str());

  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_PROMPT, +[](EditLine* self) { return owner_of(self).prompt_.data(); });
  el_wset(
      editor, EL_GETCFN,
      +[](EditLine* self, wchar_t* character) { return owner_of(self).read_character(*character) ? 1 : 0; });
  el_set(
      editor, EL_ADDFN, "complete", "Complete the word",
      +[](EditLine* self, int) { return owner_of(self).complete(); });
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

LineEditor& LineEditor::owner_of(editline* editor) {
  void* owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *static_cast<LineEditor*>(owner);
}

std::optional<std::string> LineEditor::read_line(std::string prompt) {
  prompt_ = std::move(prompt);
  el_resize(editor_.get());
  // Keys that are pressed as soon as the prompt shows must find the terminal ready.
  el_set(editor_.get(), EL_PREP_TERM, 1);
  int size = 0;
  const char* line = el_gets(editor_.get(), &size);
  el_set(editor_.get(), EL_PREP_TERM, 0);
  if (failure_) {
    unread_ = typed_.size();
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
  return line && size > 0 ? std::optional<std::string>(line) : std::nullopt;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  if (history_file_ && access(history_file_->c_str(), R_OK | W_OK) == 0) {
    // Other shells may have added theirs.
    history(history_.get(), &event, H_CLEAR);
    history(history_.get(), &event, H_LOAD, history_file_->c_str());
  }
  history(history_.get(), &event, H_ENTER, entry.c_str());
  // libedit lets only the owner read the file.
  if (history_file_) history(history_.get(), &event, H_SAVE, history_file_->c_str());
}

bool LineEditor::read_character(wchar_t& character) {
  try {
    for (std::mbstate_t state{};;) {
      if (unread_ == typed_.size()) {
        typed_.clear();
        unread_ = 0;
        if (!keyboard_.read_some(typed_)) return false;
      }
      const auto size = static_cast<std::ptrdiff_t>(std::mbrtowc(&character, &typed_[unread_++], 1, &state));
      if (size >= 0) return true;
      if (size == -1) state = {};
    }
  } catch (...) {
    failure_ = std::current_exception();
    return false;
  }
}

unsigned char LineEditor::complete() {
  const LineInfo* info = el_line(editor_.get());
  const std::string line(info->buffer, info->lastchar);
  const std::size_t cursor = info->cursor - info->buffer;
  const std::size_t typed = word_to_complete(std::string_view(line).substr(0, cursor)).size();
  // Such as the indentation of pasted text.
  if (typed == 0) return el_insertstr(editor_.get(), "  ") == 0 ? CC_REFRESH : CC_ERROR;
  const std::vector<std::string> choices = completer_(line, cursor);
  if (choices.empty()) return CC_ERROR;
  const std::string& first = choices.front();
  std::string addition(first.data() + typed,
                       std::to_address(std::ranges::mismatch(first, choices.back()).in1));
  if (choices.size() == 1 && !first.ends_with('(') && !first.ends_with('.')) addition += ' ';
  if (!addition.empty()) return el_insertstr(editor_.get(), addition.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  screen_.try_write(listed_choices(choices));
  return CC_REDISPLAY;
}

}  // namespace jaldi
