#pragma once

#include "engine/edges/page.h"
#include "engine/edges/task_layout.h"
#include "engine/scheduler/job_queue.h"
#include "engine/scheduler/timeline.h"
#include "runtime/memory/resident_memory.h"
#include "runtime/resources.h"
#include "runtime/setting_names.h"

namespace jaldi {

/// What the vertices of one run share.
struct RunContext {
  explicit RunContext(Resources shared)
      : resources(std::move(shared)),
        threads(resources.pool->size()),
        page_rows(resources.batch_rows()),
        buffer_pages(static_cast<std::size_t>(resources.settings.get(settings::kEdgeBufferPages))),
        sizer(resources.settings, threads),
        jobs(*resources.pool),
        pages(resources),
        resident_memory(*resources.memory) {}

  const Resources resources;
  const std::size_t threads;
  const std::size_t page_rows;
  const std::size_t buffer_pages;
  const TaskSizer sizer;
  JobQueue jobs;
  PageStore pages;
  ResidentMemoryWatch resident_memory;
  Timeline timeline;
  /// Called with the run's lock and the vertex's position.
  std::function<void(std::size_t)> on_vertex_done;
  std::atomic<bool> forbids_retries = false;
};

}  // namespace jaldi
