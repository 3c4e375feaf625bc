// A local file that receives a command's exact output, as `run --output` asks.
#pragma once

#include <memory>
#include <string>

#include "crypto/sha256.hpp"
#include "gate/call.hpp"
#include "ops/files/front_files.hpp"
#include "ops/files/local_backup.hpp"
#include "ops/fleet/fan_out.hpp"

namespace sshgate::ops::files {

// Like a download, it goes through a part file, and the old file stays unless all went well.
class OutputFile {
 public:
  // Null without an `output` argument. Adds its effect to the intent.
  [[nodiscard]] static Result<std::unique_ptr<OutputFile>> prepare(gate::Call& call,
                                                                   const fleet::Fleet& fleet,
                                                                   gate::Intent& intent);
  OutputFile(gate::Call& call, std::string path) : call_(call), path_(std::move(path)) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] Result<> open();       // After the verdict, before the command.
  void write(std::string_view bytes);  // A failure stops the call.
  void finish(api::Answer& answer);

 private:
  [[nodiscard]] Result<> put_in_place();

  gate::Call& call_;
  FrontFiles local_{call_.front};
  LocalBackup backup_{call_, local_};
  std::string path_;
  std::string part_;
  bool replaces_ = false;  // At the verdict.
  FileInfo old_;
  os::Fd file_;
  std::uint64_t size_ = 0;
  crypto::Sha256 hash_;
  Result<> written_;
};

}  // namespace sshgate::ops::files
