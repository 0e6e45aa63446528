// The table file: named columns of little-endian integers. core/src/target/blob.rs reads it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

using Row = std::vector<uint64_t>;

inline void setBit(Row &bytes, size_t bit) {
  bytes.resize(std::max(bytes.size(), bit / 8 + 1));
  bytes[bit / 8] |= 1 << bit % 8;
}

class Blob {
public:
  void add(const std::string &column, uint64_t value) { columns[column].push_back(value); }

  // Steps between values compress far better than a slowly rising column does.
  void addStep(const std::string &column, uint16_t value) {
    add(column, uint16_t(value - previous[column]));
    previous[column] = value;
  }

  size_t addList(const std::string &column, const Row &row) {
    Row &items = columns[column];
    items.insert(items.end(), row.begin(), row.end());
    add(column + ".lengths", row.size());
    return columns[column + ".lengths"].size() - 1;
  }

  void addText(const std::string &column, const std::string &text) { addList(column, Row(text.begin(), text.end())); }

  // Stores each distinct list once, and returns its number.
  size_t intern(const std::string &column, const Row &row) {
    auto [entry, isNew] = interned[column].try_emplace(row);
    if (isNew)
      entry->second = addList(column, row);
    return entry->second;
  }

  // A column of numbers of interned lists.
  void addShared(const std::string &column, const Row &row) { add(column, intern(column + ".rows", row)); }

  std::string bytes() const {
    std::string out;
    auto put = [&](uint64_t value, unsigned width) {
      for (unsigned byte = 0; byte < width; ++byte)
        out += char(value >> 8 * byte);
    };
    for (const auto &[name, values] : columns) {
      uint64_t largest = values.empty() ? 0 : *std::max_element(values.begin(), values.end());
      unsigned width = largest >> 32 ? 8 : largest >> 16 ? 4 : largest >> 8 ? 2 : 1;
      put(name.size(), 1);
      out += name;
      put(width, 1);
      put(values.size(), 4);
      for (uint64_t value : values)
        put(value, width);
    }
    return out;
  }

private:
  std::map<std::string, Row> columns;
  std::map<std::string, uint16_t> previous;
  std::map<std::string, std::map<Row, size_t>> interned;
};
