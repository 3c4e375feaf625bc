#include "yaml/document.hpp"

#include <yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "yaml/node.hpp"

namespace sshgate::yaml {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr const char* kQuoteIt = "if it is meant as text, put the value in single quotes";

std::string_view view_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// Builds the tree from libyaml's events.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, Document& document)
      : text_(text), document_(document), byte_(text.starts_with(kByteOrderMark) ? 3 : 0) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const yaml_char_t*>(text.data()) + byte_, text.size() - byte_);
  }
  TreeBuilder(const TreeBuilder&) = delete;
  TreeBuilder& operator=(const TreeBuilder&) = delete;
  ~TreeBuilder() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<> build() {
    Value& root = document_.values.emplace_back();
    TRY(advance());  // The stream starts.
    TRY(advance());
    if (event_.type == YAML_STREAM_END_EVENT) return {};
    TRY(advance());
    TRY(read(root, 1));
    TRY(advance());  // The document ends.
    TRY(advance());
    if (event_.type == YAML_STREAM_END_EVENT) return {};
    return refuse("a second document starts here", "remove the `---` line, or what follows it");
  }

 private:
  Result<> advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return {};
    return fail(parser_.error == YAML_READER_ERROR ? encoding_error() : syntax_error());
  }

  [[nodiscard]] Error encoding_error() const {
    const auto before = text_.substr(0, parser_.problem_offset);
    const Span span{.line = static_cast<std::uint32_t>(std::ranges::count(before, '\n') + 1),
                    .column = static_cast<std::uint32_t>(before.size() - before.rfind('\n'))};
    return document_.error_at(span, fmt::format("not UTF-8 text ({})", parser_.problem),
                              "save the file as UTF-8");
  }

  Error syntax_error() {
    const Span span = span_of(parser_.problem_mark, parser_.problem_mark);
    std::string cause = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    if (parser_.context != nullptr) {
      cause += fmt::format(" {} from line {}", parser_.context, parser_.context_mark.line + 1);
    }
    const bool at_tab = text_.substr(span.begin).starts_with('\t');
    return document_.error_at(span, cause, at_tab ? "indent with spaces, not tabs" : "");
  }

  // libyaml counts characters. Its marks come nearly in order, so this walk is linear overall.
  std::uint32_t byte_of(const yaml_mark_t& mark) {
    for (; character_ < mark.index && byte_ < text_.size(); ++character_) {
      ++byte_;
      while (byte_ < text_.size() && is_utf8_continuation(text_[byte_])) ++byte_;
    }
    for (; character_ > mark.index; --character_) {
      --byte_;
      while (is_utf8_continuation(text_[byte_])) --byte_;
    }
    return static_cast<std::uint32_t>(byte_);
  }

  Span span_of(const yaml_mark_t& start, const yaml_mark_t& end) {
    return {.begin = byte_of(start),
            .end = byte_of(end),
            .line = static_cast<std::uint32_t>(start.line + 1),
            .column = static_cast<std::uint32_t>(start.column + 1)};
  }
  Span here() { return span_of(event_.start_mark, event_.end_mark); }

  Failure refuse(std::string_view cause, std::string next_step) {
    return fail(document_.error_at(here(), cause, std::move(next_step)));
  }

  // Reads the value that starts at the current event, and stops on its last event.
  Result<> read(Value& value, std::size_t depth) {
    value.span = here();
    if (event_.type == YAML_ALIAS_EVENT) TRY(read_alias(value));
    total_weight_ += value.weight;
    if (depth + value.height - 1 > kMaxDepth) {
      return refuse(fmt::format("nested more than {} deep", kMaxDepth), "flatten the file");
    }
    if (total_weight_ > kMaxValues) {
      return refuse(fmt::format("more than {} values", kMaxValues), "shorten the file");
    }
    if (value.is_alias) return {};

    // The three kinds of event begin alike, with an anchor and a tag.
    const std::string anchor{view_of(event_.data.scalar.anchor)};
    const auto tag = view_of(event_.data.scalar.tag);
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    if (!tag.empty() && !(is_scalar && tag == YAML_STR_TAG)) {
      return refuse("a value that starts with ! is a YAML tag, which has no use here", kQuoteIt);
    }
    if (is_scalar) {
      read_scalar(value);
      if (!anchor.empty() && value.type == Value::Type::null) {
        return refuse("a value that starts with & is a YAML anchor, here for nothing", kQuoteIt);
      }
    } else {
      TRY(read_collection(value, depth));
    }
    if (!anchor.empty()) anchors_[anchor] = &value;
    return {};
  }

  Result<> read_alias(Value& value) {
    const auto found = anchors_.find(std::string{view_of(event_.data.alias.anchor)});
    if (found == anchors_.end()) {
      return refuse("a value that starts with * is a YAML alias, and no anchor has its name",
                    kQuoteIt);
    }
    Value copy = *found->second;
    copy.is_alias = true;
    copy.span = value.span;
    copy.key_span = value.key_span;
    copy.key = std::move(value.key);
    value = std::move(copy);
    return {};
  }

  [[nodiscard]] std::string scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  void read_scalar(Value& value) const {
    constexpr std::size_t kBytesPerWeight = 64;  // So that aliases cannot multiply a long text.
    value.text = scalar_text();
    value.weight += value.text.size() / kBytesPerWeight;
    value.is_plain =
        event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && event_.data.scalar.tag == nullptr;
    const std::string_view text = value.text;
    const bool is_null = value.is_plain && (text.empty() || text == "~" || text == "null" ||
                                            text == "Null" || text == "NULL");
    value.type = is_null ? Value::Type::null : Value::Type::scalar;
  }

  Result<> read_collection(Value& value, std::size_t depth) {
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    value.type = is_mapping ? Value::Type::mapping : Value::Type::sequence;
    value.is_flow = is_mapping ? event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                               : event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    for (;;) {
      TRY(advance());
      if (event_.type == YAML_MAPPING_END_EVENT || event_.type == YAML_SEQUENCE_END_EVENT) break;
      Value& child = document_.values.emplace_back();
      if (is_mapping) {
        if (event_.type != YAML_SCALAR_EVENT) return refuse("a key must be plain text", kQuoteIt);
        child.key = scalar_text();
        child.key_span = here();
        TRY(advance());
      }
      TRY(read(child, depth + 1));
      value.children.push_back(&child);
      value.weight += child.weight;
      value.height = std::max(value.height, child.height + 1);
    }
    value.span.end =
        value.is_flow || value.children.empty() ? here().end : value.children.back()->span.end;
    if (!is_mapping) return {};
    TRY(refuse_duplicates(value));
    return merge(value);
  }

  Result<> refuse_duplicates(const Value& mapping) {
    sorted_ = mapping.children;
    std::ranges::sort(sorted_, [](const Value* left, const Value* right) {
      const int order = left->key.compare(right->key);
      return order != 0 ? order < 0 : left->span.begin < right->span.begin;
    });
    const auto first = std::ranges::adjacent_find(sorted_, {}, &Value::key);
    if (first == sorted_.end()) return {};
    return fail(document_.error_at(first[1]->key_span,
                                   fmt::format("the key {} is already on line {}",
                                               quote(first[0]->key), first[0]->key_span.line),
                                   "keep one of the two"));
  }

  Result<> merge(Value& mapping) const {
    const auto entry = std::ranges::find_if(mapping.children, &Value::is_merge);
    if (entry == mapping.children.end()) return {};
    std::set<std::string_view> taken;
    for (const Value* child : mapping.children) taken.insert(child->key);
    const bool several = (*entry)->type == Value::Type::sequence;
    for (const Value* source : several ? (*entry)->children : std::vector{*entry}) {
      if (source->type != Value::Type::mapping) {
        return fail(document_.error_at(source->span, "`<<` merges only mappings"));
      }
      for (const Value* member : source->members()) {
        if (taken.insert(member->key).second) mapping.merged.push_back(member);
      }
    }
    return {};
  }

  std::string_view text_;
  Document& document_;
  std::size_t byte_;
  std::size_t character_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, const Value*> anchors_;
  std::vector<const Value*> sorted_;
  std::size_t total_weight_ = 0;
};

}  // namespace

std::vector<const Value*> Value::members() const {
  auto all = children;
  if (type == Type::mapping)
    std::erase_if(all, [](const Value* child) { return child->is_merge(); });
  all.insert(all.end(), merged.begin(), merged.end());
  return all;
}

Error Document::error_at(const Span& span, std::string_view cause, std::string next_step) const {
  if (next_step.empty()) next_step = "correct that line; the file has not been changed";
  return {.code = ErrorCode::invalid,
          .cause = fmt::format("{}, line {}, column {}: {}", printable(file_name), span.line,
                               span.column, cause),
          .next_step = std::move(next_step)};
}

Result<> parse_document(std::string_view text, Document& document) {
  if (text.size() > kMaxFileBytes) {
    return fail(ErrorCode::invalid,
                fmt::format("{} is larger than {}", printable(document.file_name),
                            format_size(kMaxFileBytes)),
                "shorten the file");
  }
  return TreeBuilder{text.empty() ? "" : text, document}.build();
}

}  // namespace sshgate::yaml
