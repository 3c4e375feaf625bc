#include "edit/operation.hpp"

#include <gmock/gmock.h>

#include "output/redaction.hpp"
#include "support/results.hpp"

namespace sshgate::edit {
namespace {

using ::testing::HasSubstr;

Result<std::string> edited(std::string_view text, std::string_view edits) {
  static const auto kRedaction =
      test::must(output::Redaction::with({}, {"hunter2222", "s3cr3t-too"}));
  const auto document = TRY(Document::from(text, kRedaction.mask(text)));
  const auto operations = TRY(parse_operations(edits));
  return TRY(apply_all(document, operations)).bytes();
}

struct EditCase {
  std::string_view why;
  std::string_view text;
  std::string_view edits;
  std::string_view expected;
};

TEST(Edit, ChangesOnlyWhatWasAskedFor) {
  constexpr EditCase cases[] = {
      {"one match", "a b c\n", R"({"search":"b","replace":"x"})", "a x c\n"},
      {"all matches", "a a\na\n", R"({"search":"a","replace":"aa","all":true})", "aa aa\naa\n"},
      {"text is no pattern", "a.c abc", R"({"search":"a.c","replace":"$1"})", "$1 abc"},
      {"groups", "v: 12\n", R"j({"regex":"(v): (\\d+)","with":"$2=\\1 ${1}0 $$ $host"})j",
       "12=v v0 $ $host\n"},
      {"anchors are per line", "a\nb\n", R"({"regex":"^","with":"#","flags":"g"})", "#a\n#b\n"},
      {"no empty match after a match", "ab\n", R"({"regex":".*","with":"x"})", "x\n"},
      {"any case", "Port 1\n", R"({"type":"regex","pattern":"port","replace":"P","flags":"i"})",
       "P 1\n"},
      {"at the top", "b\n", R"({"insert_at":0,"content":"a"})", "a\nb\n"},
      {"into an empty file", "", R"({"type":"insert","line":0,"content":"a\n"})", "a\n"},
      {"no last line feed stays so", "a", R"({"insert_at":1,"content":"b"})", "a\nb"},
      {"after text", "[a]\nx\n", R"({"after":"[a]","content":"y"})", "[a]\ny\nx\n"},
      {"before a pattern", "a\nb 1\n", R"({"before":"^b \\d","content":"y"})", "a\ny\nb 1\n"},
      {"a range of lines", "1\n2\n3\n4\n", R"({"type":"delete","startLine":2,"endLine":3})",
       "1\n4\n"},
      {"to the end", "1\n2\n3", R"({"delete_lines":"2:"})", "1\n"},
      {"in order", "a\n", R"([{"search":"a","replace":"b"},{"after":"b","content":"c"}])",
       "b\nc\n"},
      {"CRLF", "a\r\nb\r\n", R"({"search":"a\nb","replace":"x\ny\nz"})", "x\r\ny\r\nz\r\n"},
      {"CRLF given as such", "a\r\nb\r\n", R"({"search":"a\r\nb","replace":"x\r\ny"})",
       "x\r\ny\r\n"},
      {"$ before CRLF", "a\r\n", R"({"regex":"a$","with":"b"})", "b\r\n"},
      {"mixed endings", "a\nb\r\nc\n", R"({"search":"b","replace":"x\ny"})", "a\nx\r\ny\r\nc\n"},
      {"a byte-order mark stays first", "\xEF\xBB\xBFz\n", R"({"insert_at":0,"content":"y"})",
       "\xEF\xBB\xBFy\nz\n"},
      {"Latin-1", "caf\xE9 = 1\n", R"j({"regex":"^(.*) = 1","with":"$1 = 2"})j", "caf\xE9 = 2\n"},
      {"a secret elsewhere", "k hunter2222\np 1\n", R"({"search":"p 1","replace":"p 2"})",
       "k hunter2222\np 2\n"},
      {"a marker as context", "k hunter2222\np 1\n",
       R"({"search":"k «REDACTED»\np 1","replace":"k «REDACTED»\np 2"})", "k hunter2222\np 2\n"},
      {"a secret commented out", "k hunter2222\n", R"({"regex":"^k .*","with":"# $0"})",
       "# k hunter2222\n"},
      {"between two secrets", "hunter2222 x=1 s3cr3t-too\n", R"({"search":"x=1","replace":"x=2"})",
       "hunter2222 x=2 s3cr3t-too\n"},
      {"a secret replaced whole", "k hunter2222\n", R"({"regex":"^k .*","with":"k new"})",
       "k new\n"},
  };
  for (const auto& [why, text, edits, expected] : cases) {
    const auto result = edited(text, edits);
    EXPECT_EQ(result ? *result : result.error().cause, expected) << why;
  }
}

TEST(Edit, RefusesWhatIsUnclearOrWouldHarmASecret) {
  constexpr EditCase cases[] = {
      {"no match", "a\n", R"({"search":"b","replace":""})", "is not in the file"},
      {"two matches", "a\nb\na\n", R"({"search":"a","replace":""})", "2 times (line 1, 3)"},
      {"overlapping matches", "aaa", R"({"search":"aa","replace":""})", "2 times"},
      {"two anchors", "a\na\n", R"({"after":"a","content":"x"})", "2 times"},
      {"a later edit fails", "a\n", R"([{"search":"a","replace":"b"},{"search":"a","replace":""}])",
       "edit 2"},
      {"past the end", "a\n", R"({"delete_lines":"1:2"})", "no line 2"},
      {"a backward range", "a\nb\n", R"({"delete_lines":"2:1"})", "not a range"},
      {"an empty range", "a\n", R"({"delete_lines":""})", "not a range"},
      {"no replacement is not an empty one", "a\n", R"({"search":"a"})", "needs `replace`"},
      {"two edits in one", "a\n", R"({"search":"a","replace":"","content":"x"})",
       "does not go with"},
      {"a mistyped key", "a\n", R"({"serach":"a"})", "no field"},
      {"lookaround", "a\n", R"j({"regex":"a(?=b)","with":""})j", "not valid"},
      {"a missing group", "a\n", R"({"regex":"a","with":"$1"})", "no group 1"},
      {"two encodings", "caf\xE9\nx\n", R"({"search":"x","replace":"é"})", "not UTF-8"},
      {"a new marker", "a\n", R"({"search":"a","replace":"«REDACTED»"})", "destroy the secret"},
      {"a marker in halves", "«RED x\n", R"({"search":" x","replace":"ACTED»"})",
       "destroy the secret"},
      {"half a secret", "k hunter2222\n", R"({"search":"DACT","replace":""})", "cut into"},
  };
  for (const auto& [why, text, edits, expected] : cases) {
    const auto result = edited(text, edits);
    EXPECT_THAT(result ? "it worked" : result.error().cause, HasSubstr(expected)) << why;
  }
}

TEST(Edit, AKeptSecretStaysRedacted) {
  constexpr std::string_view kEnv = "A=1\r\nDB_PASSWORD=hunter2secret\r\n";
  constexpr std::string_view kThree =
      "a password=hunter2one password=hunter2two password=hunter2six\n";
  constexpr std::string_view kKey =
      "-----BEGIN OPENSSH PRIVATE KEY-----\n"
      "bm90IGEga2V5LCBidXQgbG9uZyBlbm91Z2ggdG8gbG9vayBsaWtlIHRoZSBib2R5IG9m\n"
      "-----END OPENSSH PRIVATE KEY-----\n";
  constexpr EditCase cases[] = {
      {"renamed", kEnv, R"({"search":"DB_PASSWORD","replace":"DB_NOTE"})", "secret on line 2"},
      {"parted from its name", kEnv, R"({"search":"D=","replace":"D=other-secret\n"})", "line 3"},
      {"made binary", kEnv, R"({"search":"A=1","replace":"\u0000"})", "no longer be redacted"},
      {"a key's first line", kKey, R"({"delete_lines":"1"})", "secret on line 1"},
      {"one of several", kThree, R"({"search":"a password","replace":"a note"})", "line 1"},
      {"beside several", kThree, R"({"search":"a p","replace":"bb p"})", "it worked"},
      {"still a secret's name", kEnv, R"({"search":"DB_","replace":"# OLD_"})", "it worked"},
      {"a new secret", kEnv, R"({"insert_at":0,"content":"password=brand-new-1"})", "it worked"},
      {"removed with its name", kEnv, R"({"delete_lines":"2"})", "it worked"},
      {"a whole key removed", kKey, R"({"delete_lines":"1:3"})", "it worked"},
      {"a marker that hides nothing", "a «REDACTED»\n", R"({"search":"a ","replace":""})",
       "it worked"},
  };
  const output::Redaction redaction;
  for (const auto& [why, text, edits, expected] : cases) {
    const auto before = test::must(Document::from(text, redaction.mask(text)));
    const auto after = test::must(apply_all(before, test::must(parse_operations(edits))));
    const auto hidden = after.require_still_hidden(redaction.mask(after.bytes()));
    EXPECT_THAT(hidden ? "it worked" : hidden.error().cause, HasSubstr(expected)) << why;
  }
}

TEST(Edit, NoAnswerDependsOnASecret) {
  for (const auto* guess :
       {R"({"search":"hunter2222","replace":""})", R"({"search":"k h","replace":""})",
        R"({"regex":"^k [a-m]","with":""})", R"({"regex":"^k .{10}$","with":"$0"})",
        R"({"after":"hunter","content":""})", R"({"regex":"[23]","with":""})"}) {
    const auto answer = [&](std::string_view text) {
      const auto result = edited(text, guess);
      return result ? "it worked" : result.error().cause;
    };
    EXPECT_EQ(answer("k hunter2222\n"), answer("k s3cr3t-too\n")) << guess;
  }
}

}  // namespace
}  // namespace sshgate::edit
