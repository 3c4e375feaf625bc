#include "ops/files/verbs.hpp"
#include "ops/handlers.hpp"

namespace sshgate::ops {

void bind_files(Handlers& handlers) {
  handlers["upload"] = files::upload;
  handlers["download"] = files::download;
  handlers["ls"] = files::list_directory;
  handlers["read"] = files::read_file;
  handlers["write"] = files::write_file;
  handlers["edit"] = files::edit_file;
  handlers["undo"] = files::undo;
}

}  // namespace sshgate::ops
