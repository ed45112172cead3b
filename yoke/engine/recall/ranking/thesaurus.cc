#include "yoke/engine/recall/ranking/thesaurus.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_split.h"

namespace yoke {
namespace {

// One group a line.
constexpr std::string_view kGroups = R"(
add create introduce implement
remove delete drop erase purge prune
fix repair patch resolve correct
bug defect issue problem fault broken wrong
error exception failure fail
crash segfault panic abort die sigsegv
hang freeze deadlock stuck stall
slow latency performance perf speed fast optimize speedup lag
refactor restructure reorganize cleanup tidy simplify
rewrite replace port convert migrate switch
upgrade update bump
rename move relocate
revert rollback undo
reduce shrink smaller trim minify
large big huge size
duplicate twice double dedupe repeated idempotent
unused dead obsolete legacy deprecated
stale outdated old expired
missing absent lost vanish disappear
flaky intermittent sporadic nondeterministic sometimes
concurrent parallel race simultaneous thread
mutex lock semaphore
memory ram heap oom rss allocation
disk storage volume filesystem
gpu cuda vram
cache memoize evict invalidate
queue broker kafka rabbitmq sqs
job task worker cron scheduler
retry backoff attempt redeliver
throttle ratelimit quota limit 429
timeout deadline expire expiry ttl
auth authentication login signin oauth sso
logout signout
signup registration register
authorization permission role rbac acl privilege
2fa mfa totp otp
password passphrase credential secret
security vulnerability exploit cve pentest xss csrf
encrypt crypto cipher decrypt
tls ssl https certificate cert
privacy pii gdpr anonymize redact mask
user account customer profile member
organization org tenant team workspace
database db sql postgres postgresql mysql sqlite
schema table column migration
insert upsert merge
backup dump snapshot restore archive
api endpoint route handler rest
webhook callback hook
http request fetch curl
websocket ws realtime live sse
network connection socket offline connectivity
pagination paging cursor
serialize marshal encode deserialize
encoding charset unicode utf8 utf mojibake
parse parser lexer tokenizer grammar
regex regexp pattern
validate verify check sanitize
config configuration settings options preferences
env environment dotenv
flag toggle switch
argument arg parameter param option
cli command terminal shell console
autocomplete completion suggest typeahead
log logger logging trace
monitoring metrics telemetry observability prometheus grafana
alert alarm notification notify
email mail smtp
test spec unittest pytest jest
e2e playwright cypress selenium
mock stub fake fixture
lint linter eslint ruff clippy
format formatter prettier
type typing annotation mypy typescript
build compile compiler make cmake bazel gradle
bundle webpack vite rollup
dependency dep package library module
ci pipeline workflow actions jenkins
deploy release rollout ship publish
changelog notes history
docker container dockerfile image
kubernetes k8s pod helm kubectl cluster
terraform tf infrastructure infra
cloud aws gcp azure
server backend service
proxy nginx gateway ingress
repository repo codebase project
pr pull mr
directory folder dir path
docs documentation readme manual guide
explain describe understand overview summarize
investigate debug diagnose troubleshoot analyze
setup install bootstrap initialize scaffold
start startup launch boot
stop shutdown terminate kill exit sigterm
resume continue restart recover
save persist store
import ingest load
export download
search find lookup query filter
sort order rank
ui frontend interface view screen
style css theme colour color
dark night
layout responsive align
mobile phone ios iphone android
mac macos osx darwin
menu nav navigation navbar sidebar
dialog modal popup
form input field
image photo picture thumbnail
chart graph plot diagram visualize
spreadsheet csv excel xlsx
audio sound music
animation transition
accessibility a11y aria
translation i18n l10n localization locale internationalization language
date time timestamp timezone utc dst
payment billing charge checkout stripe
price cost bill money currency
discount coupon promo voucher
cart basket
subscription plan tier
scrape scraper crawl crawler spider
llm chatbot assistant gpt
embedding vector rag semantic
dataframe pandas polars
etl dag airflow
js javascript node
py python
function method func
write wrote written
break broke broken
run ran
send sent deliver
)";

constexpr std::string_view kVague =
    "add better broken bug change code data feature fix flow get handle improve issue make new old "
    "out problem session stuff support system thing try up use work wrong yesterday";

std::vector<std::vector<SearchTerm>> ParseGroups() {
  std::vector<std::vector<SearchTerm>> groups;
  for (const std::string_view line : absl::StrSplit(kGroups, '\n', absl::SkipEmpty())) {
    groups.emplace_back();
    for (const std::string_view word : absl::StrSplit(line, ' ')) {
      groups.back().push_back(SearchTermOf(word));
    }
  }
  return groups;
}

}  // namespace

std::vector<SearchTerm> RelatedSearchTerms(SearchTerm term) {
  static const absl::NoDestructor<std::vector<std::vector<SearchTerm>>> kParsed(ParseGroups());
  std::vector<SearchTerm> related;
  for (const std::vector<SearchTerm>& group : *kParsed) {
    if (std::ranges::find(group, term) != group.end()) {
      related.insert(related.end(), group.begin(), group.end());
    }
  }
  std::erase(related, term);
  return related;
}

bool IsVagueSearchTerm(SearchTerm term) {
  for (const std::string_view word : absl::StrSplit(kVague, ' ')) {
    if (SearchTermOf(word) == term) return true;
  }
  return false;
}

}  // namespace yoke
