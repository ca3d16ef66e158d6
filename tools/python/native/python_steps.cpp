#include "tools/python/native/python_steps.h"

#include "operators/arrow/arrow_import.h"
#include "operators/formats/conform.h"
#include "runtime/text.h"
#include "tools/api/rows/batch_data.h"
#include "tools/python/native/capsules.h"
#include "tools/python/native/values.h"

namespace jaldi::python {
namespace {

using BatchOutput = api::Output<api::Batch>;

constexpr std::size_t kRowsAtOnce = 1 << 16;

/// Where the columns have the declared names in another order, that is what they mean.
std::vector<std::size_t> source_positions(const Schema& given, const Schema& declared) {
  if (given.size() != declared.size()) {
    throw Error(ErrorCode::kType, "it gave " + Type::structure(given).to_string() + ", but its columns are " +
                                      Type::structure(declared).to_string());
  }
  std::vector<std::size_t> by_position, by_name;
  for (const Field& field : declared) {
    by_position.push_back(by_position.size());
    const auto is_named = [&](const Field& other) { return equals_ignoring_case(other.name, field.name); };
    by_name.push_back(std::ranges::find_if(given, is_named) - given.begin());
  }
  return std::ranges::is_permutation(by_name, by_position) ? by_name : by_position;
}

class PythonProcessor final : public api::Processor<api::Batch> {
 public:
  PythonProcessor(const SharedObject& factory, const api::Task& task)
      : object_(with_gil([&] { return share((*factory)(api::Task(task))); })) {}

  void process(std::size_t input, const api::Batch& rows, BatchOutput& out) override {
    with_gil([&] {
      for (const nb::handle piece : object_->attr("process")(api::Batch(rows), input)) emit(piece, out);
    });
  }

  /// One piece a call, so that consumers can hold it back.
  bool finish(BatchOutput& out) override {
    return with_gil([&] {
      if (!last_pieces_) last_pieces_ = share(object_->attr("finish")());
      const nb::object piece = nb::builtins()["next"](*last_pieces_, nb::none());
      if (!piece.is_none()) emit(piece, out);
      return !piece.is_none();
    });
  }

 private:
  void emit(nb::handle piece, BatchOutput& out) {
    if (!schema_) {
      Schema fields;
      for (const api::Column& column : out.columns())
        fields.push_back({column.name, parse_type(column.type)});
      schema_ = std::make_shared<const Schema>(std::move(fields));
    }
    if (nb::isinstance<nb::list>(piece))
      return out.emit(public_batch(schema_, rows_from_python(piece, *schema_)));
    ArrowStreamReader reader(stream_of(piece));
    const std::vector<std::size_t> sources = source_positions(reader.schema(), *schema_);
    while (const std::optional<Batch> given = reader.next(kRowsAtOnce)) {
      Batch rows{.rows = given->rows};
      for (const Field& field : *schema_)
        rows.columns.push_back(conform(given->columns[sources[rows.columns.size()]], field.type));
      out.emit(public_batch(schema_, std::move(rows)));
    }
  }

  SharedObject object_;
  SharedObject last_pieces_;
  SharedSchema schema_;
};

}  // namespace

api::Steps processor_step(nb::object factory, const api::Names& columns,
                          const std::vector<api::Producer>& inputs) {
  const auto make = [factory = share(std::move(factory))](const api::Task& task) {
    return std::make_unique<PythonProcessor>(factory, task);
  };
  return inputs.empty() ? api::Steps().process(make, columns) : api::process(inputs, make, columns);
}

api::Steps source_step(nb::object factory, const api::Names& columns) {
  const auto emit_piece = [factory = share(std::move(factory)),
                           own = std::shared_ptr<PythonProcessor>()](BatchOutput& out) mutable {
    if (!own) own = std::make_shared<PythonProcessor>(factory, out.task());
    return own->finish(out);
  };
  return api::source(emit_piece, columns);
}

api::Steps for_each_step(nb::object function) {
  return api::Steps().for_each([function = share(std::move(function))](const api::Batch& rows) {
    with_gil([&] { (*function)(api::Batch(rows)); });
  });
}

}  // namespace jaldi::python
