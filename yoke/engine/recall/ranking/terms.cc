#include "yoke/engine/recall/ranking/terms.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "sqlite3.h"
#include "xxhash.h"

namespace yoke {
namespace {

// Anything longer is a hash or encoded data.
constexpr size_t kMaxWordBytes = 48;

bool IsStopWord(std::string_view word) {
  static const absl::NoDestructor<absl::flat_hash_set<std::string_view>> kWords(absl::StrSplit(
      "a about also am an and any are as at be been being but by can could d did do does doing for "
      "from had has have he her here his how i if in into is it its just ll m me my now of on or "
      "our please re s she should so some t than that the their them then there these they this "
      "those to us ve was we were what when where which while who why will with would you your",
      ' '));
  return kWords->contains(word);
}

// The second half of "sign in" and "roll back", which are also written as one word.
bool IsParticle(std::string_view word) {
  return word == "in" || word == "up" || word == "out" || word == "off" || word == "down" ||
         word == "back";
}

SearchTerm HashStem(std::string_view stem) {
  return std::max<SearchTerm>(XXH3_64bits(stem.data(), stem.size()), 1);
}

// SQLite's Porter stemmer, over its Unicode word breaking, case folding and removal of accents. It
// is borrowed from an empty database in memory, whichever store holds the index.
class Stemmer {
 public:
  // Takes a stem, and the text that it came from.
  using Visitor = absl::FunctionRef<void(std::string_view, std::string_view)>;

  Stemmer() {
    fts5_api* api = nullptr;
    sqlite3_stmt* statement = nullptr;
    sqlite3_open(":memory:", &database_);
    sqlite3_prepare_v2(database_, "SELECT fts5(?1)", -1, &statement, nullptr);
    sqlite3_bind_pointer(statement, 1, static_cast<void*>(&api), "fts5_api_ptr", nullptr);
    sqlite3_step(statement);
    sqlite3_finalize(statement);
    void* context = nullptr;
    std::array arguments = {"unicode61", "remove_diacritics", "2"};
    if (api == nullptr || api->xFindTokenizer(api, "porter", &context, &methods_) != SQLITE_OK ||
        methods_.xCreate(context, arguments.data(), arguments.size(), &tokenizer_) != SQLITE_OK) {
      std::fputs("This program was linked with an SQLite that lacks FTS5.\n", stderr);
      std::abort();
    }
  }
  Stemmer(const Stemmer&) = delete;
  ~Stemmer() {
    methods_.xDelete(tokenizer_);
    sqlite3_close(database_);
  }

  void ForEachStem(std::string_view text, Visitor visit) {
    struct Job {
      std::string_view text;
      Visitor visit;
    } job{text, visit};
    methods_.xTokenize(tokenizer_, &job, FTS5_TOKENIZE_DOCUMENT, text.data(), text.size(),
                       [](void* context, int, const char* stem, int size, int begin, int end) {
                         const Job& job = *static_cast<Job*>(context);
                         job.visit({stem, static_cast<size_t>(size)},
                                   job.text.substr(begin, end - begin));
                         return SQLITE_OK;
                       });
  }

 private:
  sqlite3* database_ = nullptr;
  fts5_tokenizer methods_{};
  Fts5Tokenizer* tokenizer_ = nullptr;
};

enum ByteClass : uint8_t { kBreak = 0, kLower = 1, kUpper = 2, kWide = 4 };  // Digits are kLower.

constexpr std::array<uint8_t, 256> kByteClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = 0; c < 256; ++c) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) classes[c] = kLower;
    if (c >= 'A' && c <= 'Z') classes[c] = kUpper;
    if (c >= 0x80) classes[c] = kWide;
  }
  return classes;
}();

uint8_t ClassOf(char c) { return kByteClasses[static_cast<uint8_t>(c)]; }

// A hash of ASCII letters and digits that ignores case, built up a byte at a time.
uint64_t Extend(uint64_t key, char c) { return (key ^ (c | 0x20)) * 0x9e3779b97f4a7c15; }
uint64_t KeyOf(std::string_view word) {
  uint64_t key = 0;
  for (const char c : word) key = Extend(key, c);
  return key;
}

// Whether three bytes are a Chinese, Japanese or Korean character.
bool StartsIdeograph(std::string_view text) {
  if (text.size() < 3) return false;
  const auto lead = static_cast<uint8_t>(text[0]);
  return (lead > 0xe3 && lead <= 0xed) || (lead == 0xe3 && text[1] != '\x80');
}

// Stemming costs ten times as much as the rest, and most words recur, so each thread remembers.
class Splitter {
 public:
  static Splitter& OfThisThread() {
    thread_local const auto splitter = std::make_unique<Splitter>();
    return *splitter;
  }

  SearchTerm TermOf(std::string_view word, uint64_t key) {
    Remembered& slot = remembered_[key >> (64 - kRememberedBits)];
    if (slot.key != key) {
      slot = {.key = key};
      stemmer_.ForEachStem(word, [&](std::string_view stem, std::string_view text) {
        slot.term = TermOfStem(stem, text);
      });
    }
    return slot.term;
  }

  void Split(std::string_view text, std::vector<SearchWord>& words) {
    std::string_view previous;
    for (const char *at = text.begin(), *end = text.end(); at != end;) {
      const char* const begin = at;
      const uint8_t first = ClassOf(*at++);
      if (first == kBreak) continue;
      uint64_t key = Extend(0, *begin);
      uint8_t rest = 0;
      for (; at != end && ClassOf(*at) != kBreak; ++at) {
        rest |= ClassOf(*at);
        key = Extend(key, *at);
      }
      const std::string_view word(begin, at);
      if (((first | rest) & kWide) != 0) {
        SplitWide(word, words);
        previous = {};
        continue;
      }
      if (word.size() > kMaxWordBytes) continue;
      const bool has_parts = (rest & kUpper) != 0 && SplitCamelCase(word, words);
      const SearchTerm term = TermOf(word, key);
      if (term != kNoSearchTerm) words.push_back({term, has_parts, word});
      if (IsParticle(word) && !previous.empty() && previous.end() + 1 == begin) {
        Add(absl::StrCat(previous, word), {previous.begin(), at}, true, words);
      }
      previous = term == kNoSearchTerm ? std::string_view() : word;
    }
  }

 private:
  static constexpr int kRememberedBits = 13;
  struct Remembered {
    uint64_t key = 0;
    SearchTerm term = kNoSearchTerm;
  };

  static SearchTerm TermOfStem(std::string_view stem, std::string_view word) {
    if (word.size() > kMaxWordBytes || IsStopWord(absl::AsciiStrToLower(word)))
      return kNoSearchTerm;
    if (absl::EqualsIgnoreCase(word, "https")) return HashStem("https");  // Not a plural.
    // Porter makes "deploi" of "deploys", but "deploy" of "deployment".
    if (!stem.ends_with('y')) return HashStem(stem);
    return HashStem(absl::StrCat(stem.substr(0, stem.size() - 1), "i"));
  }

  void Add(std::string_view word, std::string_view text, bool compound,
           std::vector<SearchWord>& words) {
    const SearchTerm term = TermOf(word, KeyOf(word));
    if (term != kNoSearchTerm) words.push_back({term, compound, text});
  }

  // "parseHTTPHeader" has three parts; "URLs" has one. Returns whether there were several.
  bool SplitCamelCase(std::string_view word, std::vector<SearchWord>& words) {
    size_t begin = 0;
    for (size_t i = 1; i <= word.size(); ++i) {
      const bool boundary = i == word.size()
                                ? begin > 0
                                : absl::ascii_isupper(word[i]) &&
                                      (absl::ascii_islower(word[i - 1]) ||
                                       (i + 2 < word.size() && absl::ascii_islower(word[i + 1])));
      if (!boundary) continue;
      const std::string_view part = word.substr(begin, i - begin);
      Add(part, part, false, words);
      begin = i;
    }
    return begin > 0;
  }

  void SplitWide(std::string_view text, std::vector<SearchWord>& words) {
    while (!text.empty()) {
      size_t size = 0;
      while (StartsIdeograph(text.substr(size))) {
        const std::string_view single = text.substr(size, 3);
        words.push_back({HashStem(single), false, single});
        if (size > 0) {
          const std::string_view pair = text.substr(size - 3, 6);
          words.push_back({HashStem(pair), true, pair});
        }
        size += 3;
      }
      text.remove_prefix(size);
      for (size = 0; size < text.size() && !StartsIdeograph(text.substr(size));) ++size;
      stemmer_.ForEachStem(text.substr(0, size), [&](std::string_view stem, std::string_view word) {
        const bool has_parts =
            std::ranges::all_of(word, absl::ascii_isalnum) && SplitCamelCase(word, words);
        const SearchTerm term = TermOfStem(stem, word);
        if (term != kNoSearchTerm) words.push_back({term, has_parts, word});
      });
      text.remove_prefix(size);
    }
  }

  Stemmer stemmer_;
  std::array<Remembered, size_t{1} << kRememberedBits> remembered_{};
};

}  // namespace

std::vector<SearchWord> SplitSearchWords(std::string_view text) {
  std::vector<SearchWord> words;
  words.reserve(text.size() / 6);
  Splitter::OfThisThread().Split(text, words);
  return words;
}

SearchTerm SearchTermOf(std::string_view word) {
  return Splitter::OfThisThread().TermOf(word, KeyOf(word));
}

}  // namespace yoke
