// The pipeline that every call goes through: identify, judge, approve, record, perform, record.
#pragma once

#include "gate/statement.hpp"

namespace sshgate::gate {

class Gate {
 public:
  // Runs the handler if the caller may call it, and finishes the call's job with the answer.
  static void serve(Call& call, Handler handler);

  [[nodiscard]] static Result<Permit> admit(Call& call, const Intent& intent);
  [[nodiscard]] static Result<Preview> preview(Call& call, const Intent& intent);

  // Records the refusal, and returns it.
  [[nodiscard]] static Failure refuse(Call& call, const Statement& statement, Error why);

  // `fields` are already redacted.
  [[nodiscard]] static Result<> write_record(const Call& call, std::string_view event,
                                             const json::object& fields, os::Durability durability);

 private:
  [[nodiscard]] static Permit permit_for(const Call& call, const Ruling& ruling);
};

}  // namespace sshgate::gate
