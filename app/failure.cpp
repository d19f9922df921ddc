#include "app/failure.hpp"

#include <filesystem>
#include <new>

#include "core/support/text.hpp"

namespace sdfbake {

Error current_error(const std::string& file) {
  try {
    throw;
  } catch (const Error& error) {
    return error.in_file(file);
  } catch (const std::bad_alloc&) {
    return {Fault::kMachine,
            {file},
            "ran out of memory",
            "use a lower resolution, a narrower band or fewer --threads, or allow more memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Fault::kMachine,
            {error.path1().empty() ? file : error.path1().string()},
            errno_text(error.code().value())};
  } catch (const std::exception& error) {
    return {Fault::kMachine, {file}, error.what()};
  }
}

}  // namespace sdfbake
