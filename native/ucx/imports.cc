#include "ucx/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <set>

namespace commyard {
namespace {

// The parts of a loaded 64-bit ELF library.
struct Image {
  uintptr_t address;
  uintptr_t base = 0;
  const Elf64_Dyn* dynamic = nullptr;
  // The RELRO segment, which the loader has made read-only.
  uintptr_t relroStart = 0, relroEnd = 0;

  uintptr_t value(int64_t tag) const {
    for (const Elf64_Dyn* entry = dynamic; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }

  // glibc has added the base to these entries, and musl has not.
  template <typename Entry>
  const Entry* table(int64_t tag) const {
    const uintptr_t at = value(tag);
    return reinterpret_cast<const Entry*>(at < base ? base + at : at);
  }
};

int findImage(dl_phdr_info* library, size_t, void* result) {
  Image image{static_cast<Image*>(result)->address, library->dlpi_addr};
  bool holdsAddress = false;
  for (size_t index = 0; index < library->dlpi_phnum; ++index) {
    const Elf64_Phdr& segment = library->dlpi_phdr[index];
    const uintptr_t start = image.base + segment.p_vaddr, end = start + segment.p_memsz;
    if (segment.p_type == PT_LOAD) holdsAddress |= start <= image.address && image.address < end;
    if (segment.p_type == PT_DYNAMIC) image.dynamic = reinterpret_cast<const Elf64_Dyn*>(start);
    if (segment.p_type == PT_GNU_RELRO) image.relroStart = start, image.relroEnd = end;
  }
  if (holdsAddress) *static_cast<Image*>(result) = image;
  return holdsAddress;
}

std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Anything else in a slot is the loader's: the function itself, or a stub that would look it up.
bool isInThisAddonsTwin(const void* function) {
  Dl_info found{}, self{};
  return dladdr(function, &found) != 0 && dladdr(reinterpret_cast<void*>(findImage), &self) != 0 &&
         found.dli_fbase != self.dli_fbase &&
         fileNameOf(found.dli_fname) == fileNameOf(self.dli_fname);
}

bool writeSlot(const Image& image, uintptr_t slot, void* value) {
  const uintptr_t size = sysconf(_SC_PAGESIZE), page = slot / size * size;
  const bool readOnly = page + size > image.relroStart && page + size <= image.relroEnd;
  if (readOnly && mprotect(reinterpret_cast<void*>(page), size, PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  __atomic_store_n(reinterpret_cast<void**>(slot), value, __ATOMIC_RELEASE);
  if (readOnly) mprotect(reinterpret_cast<void*>(page), size, PROT_READ);
  return true;
}

}  // namespace

size_t redirectImports(const void* address, const std::vector<Redirect>& redirects) {
  Image image{reinterpret_cast<uintptr_t>(address)};
  dl_iterate_phdr(findImage, &image);
  if (image.dynamic == nullptr) return 0;
  const auto* symbols = image.table<Elf64_Sym>(DT_SYMTAB);
  const auto* names = image.table<char>(DT_STRTAB);
  std::set<std::string_view> redirected;
  // A library that was built with -fno-plt has its calls in the second table.
  for (const auto& [tag, sizeTag] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    const auto* relocations = image.table<Elf64_Rela>(tag);
    for (size_t index = 0; index < image.value(sizeTag) / sizeof(Elf64_Rela); ++index) {
      const std::string_view name = names + symbols[ELF64_R_SYM(relocations[index].r_info)].st_name;
      const uintptr_t slot = image.base + relocations[index].r_offset;
      for (const Redirect& redirect : redirects) {
        if (redirect.name != name) continue;
        void* current = *reinterpret_cast<void**>(slot);
        if (redirect.earlier != nullptr && isInThisAddonsTwin(current)) *redirect.earlier = current;
        if (writeSlot(image, slot, redirect.replacement)) redirected.insert(name);
      }
    }
  }
  return redirected.size();
}

}  // namespace commyard
