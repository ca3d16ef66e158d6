#include "operators/pipeline/warm_input.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <set>

#include "engine/dag.pb.h"
#include "operators/formats/format.h"
#include "operators/functions/function_registry.h"
#include "operators/operators.pb.h"
#include "operators/pipeline/payload.h"
#include "operators/pipeline/pipeline.h"
#include "operators/scan/data_files.h"

namespace jaldi {
namespace {

using google::protobuf::Message;

/// Each is opened for its version, before any work starts.
constexpr std::size_t kMostFiles = 1000;

void append_part(std::string_view part, std::string& description) {
  description.append(std::to_string(part.size())).append(":").append(part);
}

/// With its maps in order.
void append_message(const Message& message, std::string& description) {
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);
    static_cast<void>(message.SerializeToCodedStream(&coded));
  }
  append_part(bytes, description);
}

/// Whether its functions and formats, at any depth, are sure to do the same in another run.
bool calls_only_repeatable_code(const Message& message) {
  using google::protobuf::DynamicCastMessage;
  if (const auto* format = DynamicCastMessage<proto::FileFormat>(&message))
    return is_builtin_format(format->name());
  const auto* call = DynamicCastMessage<proto::Call>(&message);
  if (call &&
      (call->function() == "in_file" || !FunctionRegistry::builtin().is_deterministic(call->function())))
    return false;
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (!field->message_type()) continue;
    if (!field->is_repeated() && !calls_only_repeatable_code(reflection.GetMessage(message, field)))
      return false;
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      if (!calls_only_repeatable_code(reflection.GetRepeatedMessage(message, field, i))) return false;
    }
  }
  return true;
}

/// A limit or a sum of doubles may differ between runs, and its other consumers must agree with this one.
bool ignores_row_order(const proto::Step& step) {
  return step.has_read() || step.has_values() || step.has_scan() || step.has_filter() || step.has_project() ||
         step.has_hash_join() || step.has_explode();
}

/// All that a vertex's rows follow from, as text.
class Ancestry {
 public:
  Ancestry(const proto::Dag& dag, FileSystem& files) : dag_(dag), files_(files) {}

  /// False if they follow from more than can be put down.
  bool add(const std::string& name) {
    if (!seen_.insert(name).second) return true;
    const auto vertex = std::ranges::find(dag_.vertices(), name, &proto::Vertex::name);
    if (vertex == dag_.vertices().end() || vertex->processor().name() != kPipelineProcessor) return false;
    const auto pipeline = parse_payload<proto::Pipeline>(vertex->processor().payload());
    if (!std::ranges::all_of(pipeline.step(), ignores_row_order) || !calls_only_repeatable_code(pipeline))
      return false;
    append_part(name + " " + std::to_string(vertex->tasks()), description);
    append_message(pipeline, description);
    for (const proto::Edge& edge : dag_.edges()) {
      if (edge.to() != name) continue;
      append_message(edge, description);
      if (!add(edge.from())) return false;
    }
    return std::ranges::all_of(pipeline.step(),
                               [&](const proto::Step& step) { return add_files(step.scan()); });
  }

  std::string description;

 private:
  bool add_files(const proto::Scan& scan) {
    for (const proto::Scan::Location& location : scan.location()) {
      if (++file_count_ > kMostFiles) return false;
      for (const FileStatus& file : list_table_files(files_, location.path())) {
        const std::string version = ++file_count_ > kMostFiles ? "" : files_.open(file.path)->version();
        if (version.empty()) return false;
        append_part(file.path, description);
        append_part(version, description);
      }
    }
    return true;
  }

  const proto::Dag& dag_;
  FileSystem& files_;
  std::set<std::string> seen_;
  std::size_t file_count_ = 0;
};

}  // namespace

WarmInput::WarmInput(std::string producer, const Message& step, const Schema& types,
                     const StageContext& context)
    : vertex_(context.vertex),
      host_(context.host),
      producer_(std::move(producer)),
      cache_(host_.dag && context.is_broadcast(producer_) ? vertex_.resources.warm_cache() : nullptr) {
  if (cache_ && !calls_only_repeatable_code(step)) cache_ = nullptr;
  if (!cache_) return;
  append_part(step.GetTypeName(), purpose_);
  append_message(step, purpose_);
  for (const Field& column : types) append_part(column.type.to_string(), purpose_);
  for (const auto& [name, value] : vertex_.resources.settings.overrides()) {
    append_part(name, purpose_);
    append_part(value, purpose_);
  }
}

std::optional<WarmKey> WarmInput::current_key() const {
  if (!cache_) return std::nullopt;
  Ancestry ancestry(*host_.dag, *vertex_.resources.files);
  try {
    if (ancestry.add(producer_)) return WarmKey::of(purpose_ + ancestry.description);
  } catch (const Error&) {
    // The scan meets it too, and knows whether it matters.
  }
  return std::nullopt;
}

}  // namespace jaldi
