#include "ops/files/front_files.hpp"

#include <algorithm>
#include <array>

#include "ops/files/tree_shape.hpp"

namespace sshgate::ops::files {
namespace {

constexpr std::size_t kChangesAtOnce = 1000;
constexpr std::size_t kLongestListing = std::size_t{512} << 20U;

Result<std::uint64_t> result_at(const Result<gate::Reply>& reply, std::size_t index) {
  if (!reply) return fail(reply.error());
  const auto& results = array_at(reply->fields, "results");
  if (index < results.size() && results[index].is_int64()) return results[index].get_int64();
  const auto* error = index < results.size() ? results[index].if_array() : nullptr;
  if (error == nullptr || error->size() != 2 ||
      !std::ranges::all_of(*error, &json::value::is_string)) {
    return fail(ErrorCode::failed, "the caller did not answer", "try again");
  }
  return fail(ErrorCode::failed, std::string{error->front().get_string()},
              std::string{error->back().get_string()});
}

json::object encode_change(const transfer::Change& change) {
  constexpr std::array kKinds = {"make_directory", "set_attributes", "remove_file",
                                 "remove_directory", "replace"};
  json::object fields{{"kind", kKinds.at(static_cast<std::size_t>(change.kind))},
                      {"path", change.path}};
  if (!change.replacement.empty()) fields["replacement"] = base_name(change.replacement);
  if (const auto& old = change.expected) {
    fields["expected"] = {
        {"exists", old->exists()}, {"size", old->size}, {"modified", old->modified}};
  }
  const auto& [owner, mode, modified] = change.attributes;
  if (owner) {
    fields["uid"] = owner->uid;
    fields["gid"] = owner->gid;
  }
  if (mode) fields["mode"] = *mode;
  if (modified) fields["modified"] = *modified;
  return fields;
}

}  // namespace

std::vector<Result<os::Fd>> FrontFiles::open(const std::vector<std::string>& paths, Open how) {
  constexpr std::array kWays = {"read", "update", "create"};
  auto reply = front_.ask(
      "open_files", {{"how", kWays.at(static_cast<std::size_t>(how))}, {"paths", to_array(paths)}});
  std::vector<Result<os::Fd>> files;
  files.reserve(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    files.push_back(result_at(reply, i).and_then([&](std::uint64_t index) -> Result<os::Fd> {
      if (index < reply->descriptors.size()) return std::move(reply->descriptors[index]);
      return fail(ErrorCode::failed, "the daemon has too many files open", "try again");
    }));
  }
  return files;
}

std::vector<Result<std::uint64_t>> FrontFiles::change(
    const std::vector<transfer::Change>& changes) {
  std::vector<Result<std::uint64_t>> results;
  while (results.size() < changes.size()) {
    const auto count = std::min(kChangesAtOnce, changes.size() - results.size());
    json::object question;
    auto& batch = question["changes"].emplace_array();
    for (std::size_t i = 0; i < count; ++i)
      batch.push_back(encode_change(changes[results.size() + i]));
    const auto reply = front_.ask("change_files", std::move(question));
    for (std::size_t i = 0; i < count; ++i) results.push_back(result_at(reply, i));
  }
  return results;
}

Result<std::vector<TreeEntry>> FrontFiles::walk(const std::string& root,
                                                const os::WalkOptions& options) {
  const auto reply =
      TRY(front_.ask("walk_tree", {{"root", root},
                                   {"excludes", to_array(options.excludes)},
                                   {"descend", options.descend},
                                   {"follow_file_links", options.follow_file_links}}));
  const int listing = reply.descriptors.empty() ? -1 : reply.descriptors.front().get();
  auto entries =
      TRY(parse_listing(TRY(os::read_all(listing, kLongestListing, "the list of files"))));
  if (!is_a_tree(entries)) {  // The gate judges these paths, and the front is the caller's own.
    return fail(ErrorCode::failed, "the list of local files is damaged", "try again");
  }
  return entries;
}

Result<FileInfo> FrontFiles::info(const std::string& path) {
  return TRY(walk(path, {.descend = false})).front().info;
}

Result<> FrontFiles::make_parents(const std::string& path) {
  std::vector<transfer::Change> changes;
  for (auto slash = path.find('/', 1); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    changes.push_back(
        {.kind = transfer::Change::Kind::make_directory, .path = path.substr(0, slash)});
  }
  for (const auto& made : change(changes)) TRY(made);
  return {};
}

Result<> FrontFiles::replace(const std::string& path, const std::string& part,
                             const transfer::Attributes& attributes, const FileInfo& expected) {
  return change({{transfer::Change::Kind::replace, path, attributes, part, expected}})
      .front()
      .map([](auto) {});
}

void FrontFiles::remove(const std::string& part) {
  change({{.kind = transfer::Change::Kind::remove_file, .path = part}});
}

}  // namespace sshgate::ops::files
