// The table file: named columns of little-endian integers. core/src/targets/table_file.rs has the format.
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

  void addColumn(const std::string &column, const Row &values) { columns[column] = values; }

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

  // For lists that each resemble the one before.
  void packAsSteps(const std::string &column) { packings[column] = Steps; }

  // For sorted texts. It takes the lengths out, so nothing can be added afterwards.
  void packAsEdits(const std::string &column) {
    Row edits, previous;
    auto next = columns[column].begin();
    for (uint64_t length : columns[column + ".lengths"]) {
      Row text(next, next + length);
      auto [dropped, added] = std::mismatch(previous.begin(), previous.end(), text.begin(), text.end());
      edits.push_back(128 + (previous.end() - dropped));
      edits.insert(edits.end(), added, text.end());
      previous = text;
      next += length;
    }
    columns[column] = edits;
    columns.erase(column + ".lengths");
    packings[column] = Edits;
  }

  std::string bytes() const {
    std::string out;
    auto put = [&](uint64_t value, unsigned width) {
      for (unsigned byte = 0; byte < width; ++byte)
        out += char(value >> 8 * byte);
    };
    for (const auto &[name, values] : columns) {
      uint64_t largest = values.empty() ? 0 : *std::max_element(values.begin(), values.end());
      unsigned width = largest >> 32 ? 8 : largest >> 16 ? 4 : largest >> 8 ? 2 : 1;
      Packing packing = packings.count(name) ? packings.at(name) : Plain;
      put(name.size(), 1);
      out += name;
      put(packing << 4 | width, 1);
      put(values.size(), 4);
      for (uint64_t value : values)
        put(value, width);
      if (packing == Steps)
        takeSteps(out.data() + out.size() - values.size() * width, columns.at(name + ".lengths"), width);
    }
    return out;
  }

private:
  enum Packing { Plain, Steps, Edits };

  static void takeSteps(char *bytes, const Row &lengths, unsigned width) {
    std::string previous;
    for (uint64_t length : lengths) {
      std::string list(bytes, length * width);
      for (size_t byte = 0; byte < std::min(list.size(), previous.size()); ++byte)
        bytes[byte] -= previous[byte];
      bytes += list.size();
      previous = list;
    }
  }

  std::map<std::string, Packing> packings;
  std::map<std::string, Row> columns;
  std::map<std::string, uint16_t> previous;
  std::map<std::string, std::map<Row, size_t>> interned;
};
