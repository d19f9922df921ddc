#include "io/field/modules/exr_module.hpp"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

#include <array>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace sdfbake {
namespace {

// The work stays on the caller's thread, and OpenEXR's pool, which is the process's, is left alone.
constexpr int kNoThreads = 0;

// OpenEXR rewords or swallows what a stream throws, so the first failure is kept aside.
class Failure {
 public:
  template <class Work>
  void keep(Work work) {
    try {
      work();
    } catch (...) {
      if (!first_) first_ = std::current_exception();
      throw std::runtime_error("the stream failed");
    }
  }

  template <class Work>
  void throw_after(Work work) {
    try {
      work();
    } catch (...) {
      if (!first_) throw;
    }
    if (first_) std::rethrow_exception(first_);
  }

 private:
  std::exception_ptr first_;
};

class Source : public Imf::IStream {
 public:
  explicit Source(ExrModule::ReadAt read_at) : IStream(""), read_at_(std::move(read_at)) {}

  bool read(char* into, int bytes) override {
    failure.keep([&] { read_at_(offset_, into, bytes); });
    offset_ += bytes;
    return true;
  }
  uint64_t tellg() override { return offset_; }
  void seekg(uint64_t offset) override { offset_ = offset; }

  Failure failure;

 private:
  ExrModule::ReadAt read_at_;
  uint64_t offset_ = 0;
};

// OpenEXR writes a few bytes at a time, so they are gathered first.
class Sink : public Imf::OStream {
 public:
  explicit Sink(const ExrModule::WriteAt& write_at) : OStream(""), write_at_(write_at) {}

  void write(const char* bytes, int count) override {
    constexpr size_t kGatheredBytes = size_t{256} << 10;
    pending_.append(bytes, count);
    if (pending_.size() >= kGatheredBytes) flush();
  }
  uint64_t tellp() override { return offset_ + pending_.size(); }
  void seekp(uint64_t offset) override {
    flush();
    offset_ = offset;
  }
  void flush() {
    failure.keep([&] { write_at_(offset_, pending_); });
    offset_ += pending_.size();
    pending_.clear();
  }

  Failure failure;

 private:
  const ExrModule::WriteAt& write_at_;
  uint64_t offset_ = 0;
  std::string pending_;
};

// The rows from `first_row` on lie at `values`.
Imf::FrameBuffer frame_of(const std::string& channel, Imf::PixelType type, const void* values,
                          const Imath::Box2i& window, int64_t first_row, int64_t rows) {
  const Imath::V2i corner(window.min.x, static_cast<int>(window.min.y + first_row));
  Imf::FrameBuffer frame;
  frame.insert(channel, Imf::Slice::Make(type, values, corner, window.size().x + 1, rows));
  return frame;
}

// R, or else Y, which is grey, or else the first.
std::string channel_of_distances(const Imf::ChannelList& channels) {
  for (const char* name : {"R", "Y"}) {
    if (channels.findChannel(name) != nullptr) return name;
  }
  if (channels.begin() == channels.end()) throw std::runtime_error("The image has no channel.");
  return channels.begin().name();
}

// OpenEXR allocates as much as an attribute claims, and only then finds that the file is shorter.
void require_attributes(Source& source) {
  const uint64_t start = source.tellg();
  std::array<char, Imf::Name::SIZE + 1> text = {};
  const auto has_text = [&] {
    Imf::Xdr::read<Imf::StreamIO>(source, Imf::Name::MAX_LENGTH, text.data());
    return text[0] != '\0';
  };
  while (has_text()) {  // its name
    has_text();         // its type
    unsigned bytes = 0;
    Imf::Xdr::read<Imf::StreamIO>(source, bytes);
    source.seekg(source.tellg() + bytes);
  }
  source.seekg(start);
}

Imf::Header header_in(Source& source) {
  std::array<int, 2> magic_and_version = {};
  source.read(reinterpret_cast<char*>(magic_and_version.data()), sizeof magic_and_version);
  int version = magic_and_version[1];
  if (Imf::isNonImage(version) || Imf::isMultiPart(version)) {
    throw std::runtime_error("The image has deep samples, or several parts.");
  }
  require_attributes(source);
  Imf::Header header;
  header.readFrom(source, version);
  header.sanityCheck(Imf::isTiled(version));
  constexpr uint64_t kMostTilePixels = uint64_t{1} << 22;
  if (Imf::isTiled(version) &&
      uint64_t{header.tileDescription().xSize} * header.tileDescription().ySize > kMostTilePixels) {
    throw std::runtime_error("The image's tiles are too large.");
  }
  source.seekg(0);
  return header;
}

std::unique_ptr<Imf::InputFile> file_in(Source& source) {
#if OPENEXR_VERSION_MAJOR * 100 + OPENEXR_VERSION_MINOR >= 303
  // These print each error as well as throwing it, unless they are given a handler.
  Imf::ContextInitializer settings;
  settings.setInputStream(&source).strictHeaderValidation(false);
  settings.setErrorHandler([](exr_const_context_t, exr_result_t, const char*) {});
  return std::make_unique<Imf::InputFile>(source.fileName(), settings, kNoThreads);
#else
  return std::make_unique<Imf::InputFile>(source, kNoThreads);
#endif
}

ExrReader open(const ExrModule::ReadAt& read_at,
               const std::function<void(const ExrImage&)>& check) {
  struct State {
    explicit State(const ExrModule::ReadAt& read) : source(read) {}
    Source source;
    std::unique_ptr<Imf::InputFile> file;
    std::string channel;
  };
  const auto state = std::make_shared<State>(read_at);
  ExrImage image = {};
  state->source.failure.throw_after([&] {
    const Imf::Header header = header_in(state->source);
    const Imath::V2i size = header.dataWindow().size();
    state->channel = channel_of_distances(header.channels());
    const Imf::PixelType type = header.channels()[state->channel].type;
    if (type == Imf::UINT) throw std::runtime_error("The image holds integers, not distances.");
    image = {size.x + 1, size.y + 1, type == Imf::HALF};
    check(image);
    state->file = file_in(state->source);
  });
  return {image, [state](int64_t first_row, int64_t rows, float* values) {
            state->source.failure.throw_after([&] {
              Imf::InputFile& file = *state->file;
              const Imath::Box2i window = file.header().dataWindow();
              file.setFrameBuffer(
                  frame_of(state->channel, Imf::FLOAT, values, window, first_row, rows));
              const auto first = static_cast<int>(window.min.y + first_row);
              file.readPixels(first, first + static_cast<int>(rows) - 1);
            });
          }};
}

void write(const ExrImage& image, bool zip, const ExrModule::NextRows& next_rows,
           const ExrModule::WriteAt& write_at) {
  const Imf::PixelType type = image.is_half ? Imf::HALF : Imf::FLOAT;
  Imf::Header header(static_cast<int>(image.width), static_cast<int>(image.height));
  header.compression() = zip ? Imf::ZIP_COMPRESSION : Imf::NO_COMPRESSION;
  header.channels().insert("R", Imf::Channel(type));
  Sink sink(write_at);
  sink.failure.throw_after([&] {
    {
      Imf::OutputFile file(sink, header, kNoThreads);  // its end writes the table of rows
      for (int64_t row = 0; row < image.height;) {
        const std::string_view bytes = next_rows(row);
        const int64_t rows = std::ssize(bytes) / (image.is_half ? 2 : 4) / image.width;
        const void* values = bytes.data();
        file.setFrameBuffer(frame_of("R", type, values, header.dataWindow(), row, rows));
        file.writePixels(static_cast<int>(rows));
        row += rows;
      }
    }
    sink.flush();
  });
}

}  // namespace
}  // namespace sdfbake

extern "C" __attribute__((visibility("default")))
const sdfbake::ExrModule sdfbake_exr_module = {SDFBAKE_VERSION, sdfbake::open, sdfbake::write};
