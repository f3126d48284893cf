// Just enough JSON for character.json and the side channel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace Footwork
{
struct JsonValue
{
	enum class EKind { Null, Bool, Number, Text, List, Object };

	EKind Kind = EKind::Null;
	double Number = 0; // 1 or 0 for a bool
	std::string Text;
	std::vector<JsonValue> Items; // of a list, or an object's values
	std::vector<std::string> Keys;

	/** Null if there is no such key. */
	const JsonValue& operator[](std::string_view Key) const;
	bool IsNull() const { return Kind == EKind::Null; }
};

bool ParseJson(std::string_view Source, JsonValue& Out, std::string& Problem);
std::string QuoteJson(std::string_view Text);
} // namespace Footwork
