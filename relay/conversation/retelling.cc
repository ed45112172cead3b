#include "relay/conversation/retelling.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/refusal.h"
#include "base/secrets/secrets.h"
#include "base/text.h"
#include "relay/capture/line_source.h"
#include "relay/capture/session_builder.h"
#include "relay/capture/transcript.h"

namespace yoke {
namespace {

using capture::Entry;

constexpr size_t kMinBytes = 2000;
constexpr size_t kCallBytes = 240;
constexpr size_t kResultBytes = 320;
// A secret that is cut off may not be recognised, so this much more is masked than is kept.
constexpr size_t kMaskingMargin = 16 << 10;
// For the words that are added: the gaps between pieces, and what says that some are missing.
constexpr size_t kBytesPerPiece = 2;
constexpr size_t kReservedBytes = 200;

}  // namespace

Retelling::Retelling(const RetellingOptions& options)
    : max_bytes_(std::max(options.max_bytes, kMinBytes)), mask_secrets_(options.mask_secrets) {}

std::string Retelling::Excerpt(std::string_view text, size_t max_bytes) const {
  text = absl::StripAsciiWhitespace(text);
  std::string masked;
  if (mask_secrets_) text = masked = MaskSecrets(Utf8Prefix(text, max_bytes + kMaskingMargin));
  if (text.size() <= max_bytes) return std::string(text);
  return absl::StrCat(Utf8Prefix(text, max_bytes), " […]");
}

void Retelling::Add(const Entry& entry) {
  // Two prompts are held beside the pieces, so none may take much of the room.
  const size_t message_bytes = max_bytes_ / 6;
  TextMessage piece = {.from_user = entry.kind() == Entry::USER, .time_ms = entry.time_ms()};
  if (entry.kind() == Entry::TOOL_CALL) {
    piece.text = absl::StrCat("[Used ", Utf8Prefix(entry.tool(), 60), ": ",
                              OneLine(Excerpt(entry.text(), kCallBytes)), "]");
  } else if (entry.kind() == Entry::TOOL_RESULT) {
    piece.text = absl::StrCat(entry.failed() ? "[It failed: " : "[It returned: ",
                              OneLine(Excerpt(entry.text(), kResultBytes)), "]");
  } else if (entry.kind() == Entry::NOTICE) {
    piece.text = absl::StrCat("[Notice: ", Excerpt(entry.text(), message_bytes), "]");
  } else {
    piece.text = Excerpt(entry.text(), message_bytes);
  }
  if (!piece.text.empty()) Keep(std::move(piece));
}

void Retelling::Keep(TextMessage piece) {
  const auto size = [](const TextMessage& one) { return one.text.size() + kBytesPerPiece; };
  bytes_ += size(piece);
  if (piece.from_user && bytes_ == size(piece) && !shortened_) {
    first_prompt_ = std::move(piece);
    return;
  }
  pieces_.push_back(std::move(piece));
  while (bytes_ + kReservedBytes > max_bytes_ && !pieces_.empty()) {
    shortened_ = true;
    if (!pieces_.front().from_user) {
      bytes_ -= size(pieces_.front());
    } else if (!first_prompt_) {
      first_prompt_ = std::move(pieces_.front());
    } else {
      if (dropped_prompt_) bytes_ -= size(*dropped_prompt_);
      dropped_prompt_ = std::move(pieces_.front());
    }
    pieces_.pop_front();
  }
}

TextConversation Retelling::Finish() && {
  TextConversation text = {.shortened = shortened_};
  const auto add = [&](TextMessage piece) {
    if (text.messages.empty() && !piece.from_user) {
      text.messages.push_back({true, "[The conversation's start is missing.]", piece.time_ms});
    }
    if (!text.messages.empty() && text.messages.back().from_user == piece.from_user) {
      absl::StrAppend(&text.messages.back().text, "\n\n", piece.text);
    } else {
      text.messages.push_back(std::move(piece));
    }
  };
  if (first_prompt_) add(*std::move(first_prompt_));
  if (shortened_) add({false, "[Part of the conversation is left out here.]"});
  if (dropped_prompt_ && (pieces_.empty() || !pieces_.front().from_user)) {
    add(*std::move(dropped_prompt_));
    add({false, "[The first steps are left out.]"});
  }
  for (TextMessage& piece : pieces_) add(std::move(piece));
  return text;
}

absl::StatusOr<TextConversation> RetellLines(std::string_view harness,
                                             const RetellingOptions& options,
                                             absl::FunctionRef<absl::Status(LinesVisitor)> read) {
  const TranscriptFormat* format = FindTranscriptFormat(harness);
  if (format == nullptr) {
    return Refusal("harness_unknown",
                   absl::StrCat("This version cannot read conversations of ", harness, "."),
                   "Upgrade Yoke.");
  }
  Retelling retelling(options);
  capture::Progress progress = NewProgress(*format, {});
  std::vector<Entry> entries;
  SessionBuilder builder(*format, progress, &entries);
  JsonLineParser parser;
  ABSL_RETURN_IF_ERROR(read([&](std::string_view lines) {
    while (!lines.empty()) {
      builder.Read(parser.Parse(TakeLine(lines)), 0);
      for (const Entry& entry : std::exchange(entries, {})) retelling.Add(entry);
    }
    capture::Append unused;
    builder.Flush(unused);
    return absl::OkStatus();
  }));
  return std::move(retelling).Finish();
}

}  // namespace yoke
