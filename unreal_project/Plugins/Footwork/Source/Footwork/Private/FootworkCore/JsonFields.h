// Typed reads of a JSON object's fields.
#pragma once

#include "FootworkCore/Geometry.h"
#include "FootworkCore/JsonValue.h"

namespace Footwork
{
/** Keeps the first problem and gives harmless values from then on, so callers test once. */
class JsonFields
{
public:
	std::string Problem;

	bool Require(bool bHolds, const std::string& Otherwise)
	{
		if (!bHolds && Problem.empty()) Problem = Otherwise;
		return bHolds;
	}

	bool Finish(std::string& OutProblem) const
	{
		if (!Problem.empty()) OutProblem = Problem;
		return Problem.empty();
	}

	double Number(const JsonValue& Object, const char* Key) { return Typed(Object, Key, JsonValue::EKind::Number, "a number").Number; }
	const std::string& Text(const JsonValue& Object, const char* Key) { return Typed(Object, Key, JsonValue::EKind::Text, "text").Text; }
	const std::vector<JsonValue>& List(const JsonValue& Object, const char* Key) { return Typed(Object, Key, JsonValue::EKind::List, "a list").Items; }

	double Positive(const JsonValue& Object, const char* Key)
	{
		const double Value = Number(Object, Key);
		return Expect(Value > 0, Key, "above 0") ? Value : 1;
	}

	double Within(const JsonValue& Object, const char* Key, int Least, int Most)
	{
		const double Value = Number(Object, Key);
		return Expect(Value >= Least && Value <= Most, Key, "from " + std::to_string(Least) + " to " + std::to_string(Most)) ? Value : Least;
	}

	size_t Whole(const JsonValue& Object, const char* Key, int Least = 0, int Most = 1 << 24)
	{
		const double Value = Number(Object, Key);
		const bool bFits = Value >= Least && Value <= Most && Value == std::floor(Value);
		Expect(bFits, Key, "a whole number from " + std::to_string(Least) + " to " + std::to_string(Most));
		return static_cast<size_t>(bFits ? Value : Least);
	}

	/** `Name` is only for the message. */
	std::vector<double> Numbers(const JsonValue& Source, const char* Name, size_t Count)
	{
		std::vector<double> Values;
		for (const JsonValue& Item : Source.Items)
		{
			if (Item.Kind == JsonValue::EKind::Number) Values.push_back(Item.Number);
		}
		if (!Expect(Values.size() == Count, Name, std::to_string(Count) + " numbers")) Values.assign(Count, 1.0);
		return Values;
	}

	Vec Vector(const JsonValue& Object, const char* Key)
	{
		const std::vector<double> N = Numbers(Object[Key], Key, 3);
		return {N[0], N[1], N[2]};
	}

	Quat Rotation(const JsonValue& Object, const char* Key)
	{
		const std::vector<double> N = Numbers(Object[Key], Key, 4);
		const Quat Value{N[0], N[1], N[2], N[3]};
		return Expect(std::abs(Length(Value) - 1) < 0.02, Key, "a quaternion of length 1") ? Unit(Value) : Quat{};
	}

private:
	bool Expect(bool bHolds, const std::string& Key, const std::string& Wanted)
	{
		return bHolds || Require(false, "'" + Key + "' must be " + Wanted);
	}

	const JsonValue& Typed(const JsonValue& Object, const char* Key, JsonValue::EKind Kind, const char* Wanted)
	{
		Expect(Object[Key].Kind == Kind, Key, Wanted);
		return Object[Key];
	}
};
} // namespace Footwork
