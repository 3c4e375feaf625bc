// What can be asked of a host's files, whatever language the host speaks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_tree.hpp"
#include "base/result.hpp"

namespace sshgate::transfer {

template <class T = void>
using Done = std::function<void(Result<T>)>;

struct Owner {
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
};

// What is left out stays as it is.
struct Attributes {
  std::optional<Owner> owner;
  std::optional<std::uint16_t> mode;
  std::optional<std::int64_t> modified;
};

struct Read {
  std::string path;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  // Gets the bytes in any order, each with its place in the file.
  std::function<void(std::uint64_t, std::string_view)> sink;
};

struct ReadEnd {
  std::uint64_t length = 0;  // Less than was asked for only at the end of the file.
  FileInfo info;             // Of the file once it had been read.
};

inline constexpr std::uint64_t kWriteAlignment = 64 * 1024;

struct Write {
  enum class Open { create, existing, truncate };  // `create` fails if the name is taken.
  std::string path;
  Open open = Open::existing;
  std::uint16_t creation_mode = 0600;  // Less the host's umask.
  std::uint64_t offset = 0;            // A multiple of kWriteAlignment.
  std::string_view bytes;              // Need only outlive the call to write().
  Attributes attributes;               // Set after the bytes.
  bool sync = false;
};

// `refused`: no permission to open the file or to give it that owner.
enum class Written { done, refused };

struct Change {
  enum class Kind { make_directory, set_attributes, remove_file, remove_directory, replace };
  Kind kind = Kind::set_attributes;
  std::string path;
  Attributes attributes;             // For make_directory, the mode alone, less the host's umask.
  std::string replacement;           // For replace: the file that is renamed over `path`.
  std::optional<FileInfo> expected;  // For a local replace: it fails unless `path` still looks so.
};

// A `replace` whose path holds a file. Its attributes have the mode that is to result.
struct Succession {
  Change change;
  std::uint16_t old_mode = 0;
  Done<> done;
};

// Does no I/O: send it what output() holds and feed() it what comes back. Any number of requests
// may be under way. Each `done` is called once, from feed() or abort(), and may ask for more.
// A missing file has the code not_found.
class FileClient {
 public:
  FileClient() = default;
  FileClient(const FileClient&) = delete;
  FileClient& operator=(const FileClient&) = delete;
  virtual ~FileClient() = default;

  virtual void real_path(const std::string& path, Done<std::string> done) = 0;
  virtual void read_link(const std::string& path, Done<std::string> done) = 0;
  virtual void stat(const std::string& path, bool follow_link, Done<FileInfo> done) = 0;
  // Without "." and "..". `directory_size` hints at how long the list is.
  virtual void list(const std::string& path, std::uint64_t directory_size,
                    Done<std::vector<TreeEntry>> done) = 0;
  // A guess, made before the path is known to be a directory, that costs no round trip. Whatever it
  // does not deliver is left to list().
  virtual void list_ahead(const std::string& /*path*/,
                          std::optional<std::vector<TreeEntry>>& /*entries*/) {}
  virtual void read(Read read, Done<ReadEnd> done) = 0;
  virtual void write(const Write& write, Done<Written> done) = 0;
  virtual void change(const Change& change, Done<> done) = 0;

  // Whether the host has answered as it should at least once.
  [[nodiscard]] virtual bool greeted() const = 0;
  [[nodiscard]] virtual std::size_t unanswered() const = 0;
  // Whether the host is known to carry requests out in the order they were made.
  [[nodiscard]] virtual bool keeps_order() const { return false; }

  // After an error, abort().
  [[nodiscard]] virtual Result<> feed(std::string_view bytes) = 0;
  // Fails every request that is under way.
  virtual void abort(const Error& error) = 0;

  [[nodiscard]] std::string_view output() const { return std::string_view{output_}.substr(sent_); }
  void consume_output(std::size_t size);

 protected:
  std::string output_;

 private:
  std::size_t sent_ = 0;
};

// "cannot write /etc/x: Permission denied", with the next step that the reason suggests.
enum class Refusal { missing, forbidden, other };
[[nodiscard]] Error file_error(Refusal refusal, std::string_view attempt, std::string_view path,
                               std::string_view reason);

[[nodiscard]] std::string_view attempt_of(Change::Kind kind);

// From a line as `ls -l` prints it. Zero if it does not say.
[[nodiscard]] std::uint16_t links_in(std::string_view long_listing);

// A name from a host that could lead out of its directory is refused.
[[nodiscard]] Result<> add_listed(std::vector<TreeEntry>& entries, std::string_view name,
                                  const FileInfo& info);

}  // namespace sshgate::transfer
