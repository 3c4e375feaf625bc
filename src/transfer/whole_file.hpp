// Reading and replacing files that fit in memory.
#pragma once

#include <optional>
#include <string>

#include "transfer/file_client.hpp"

namespace sshgate::transfer {

struct Loaded {
  std::string bytes;
  FileInfo info;
};

// Up to `length` bytes from `offset`; fewer only at the end of the file.
void load_range(FileClient& client, const std::string& path, std::uint64_t offset,
                std::uint64_t length, Done<Loaded> done);

// Reads to the end, whatever size the file claims. Fails with `invalid` past `max_bytes`.
void load(FileClient& client, const std::string& path, std::uint64_t expected_size,
          std::uint64_t max_bytes, Done<Loaded> done);

// The views must last until `done` is called.
struct Replacement {
  std::string path;
  FileInfo old_info;
  std::optional<std::string_view> old_bytes;  // Unless it is too large or may not be read.
  std::string_view bytes;
  std::optional<std::uint16_t> mode;  // Else the old file's, or what the host gives a new one.
  std::optional<std::int64_t> modified;
  std::optional<Owner> owner;               // For when there is no old file to take it from.
  bool may_overwrite = false;               // In place, which is not atomic.
  bool wary = false;                        // Fails if a link has appeared in the directory's path.
  std::function<void(Succession)> succeed;  // Takes the place of a plain rename over an old file.
};

enum class Stored { by_rename, in_place };

// Writes a part file and renames it over the old one, unless that has changed meanwhile. Where the
// directory, the owner or a mount forbids this it fails, or with `may_overwrite` overwrites the
// file itself and writes the old bytes back if that fails: keep a copy of them against a lost link.
// With `may_overwrite`, a file that has other hard links is always overwritten.
void store(FileClient& client, Replacement replacement, Done<Stored> done);

// For a part file that is to replace `old`: its owner and mode, or else `new_mode`.
[[nodiscard]] Attributes attributes_replacing(const FileInfo& old,
                                              std::optional<std::uint16_t> new_mode);

// The reader knows the target, not its part file.
[[nodiscard]] Error name_target(Error error, std::string_view part, std::string_view target);
[[nodiscard]] Error suggest_in_place(Error refusal);
[[nodiscard]] Error write_refused(std::string_view path);

}  // namespace sshgate::transfer
