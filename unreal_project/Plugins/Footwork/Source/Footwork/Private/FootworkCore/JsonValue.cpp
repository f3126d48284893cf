#include "FootworkCore/JsonValue.h"

#include <cmath>

namespace Footwork
{
namespace
{
class JsonParser
{
public:
	explicit JsonParser(std::string_view InSource) : Source(InSource) {}

	bool Document(JsonValue& Out)
	{
		Take("\xEF\xBB\xBF");
		return Value(Out, 0) && At == Source.size();
	}

	size_t At = 0;

private:
	static constexpr int DeepestNesting = 32;
	using EKind = JsonValue::EKind;

	char Next() const { return At < Source.size() ? Source[At] : '\0'; }
	bool AtDigit() const { return Next() >= '0' && Next() <= '9'; }

	bool Take(std::string_view Word)
	{
		const bool bFound = Source.substr(At, Word.size()) == Word;
		At += bFound ? Word.size() : 0;
		return bFound;
	}

	void SkipSpace()
	{
		while (Next() == ' ' || Next() == '\n' || Next() == '\r' || Next() == '\t') ++At;
	}

	bool Value(JsonValue& Out, int Depth)
	{
		SkipSpace();
		bool bRead = true;
		if (Depth > DeepestNesting) bRead = false;
		else if (Take("{")) bRead = Members(Out, EKind::Object, "}", Depth);
		else if (Take("[")) bRead = Members(Out, EKind::List, "]", Depth);
		else if (Take("null")) Out.Kind = EKind::Null;
		else if (Take("false")) Out.Kind = EKind::Bool;
		else if (Take("true"))
		{
			Out.Kind = EKind::Bool;
			Out.Number = 1;
		}
		else
		{
			Out.Kind = Next() == '"' ? EKind::Text : EKind::Number;
			bRead = Out.Kind == EKind::Text ? Quoted(Out.Text) : Decimal(Out.Number);
		}
		SkipSpace();
		return bRead;
	}

	bool Members(JsonValue& Out, EKind Kind, std::string_view Closer, int Depth)
	{
		Out.Kind = Kind;
		SkipSpace();
		if (Take(Closer)) return true;
		do
		{
			if (Kind == EKind::Object)
			{
				SkipSpace();
				if (!Quoted(Out.Keys.emplace_back())) return false;
				SkipSpace();
				if (!Take(":")) return false;
			}
			if (!Value(Out.Items.emplace_back(), Depth + 1)) return false;
		} while (Take(","));
		return Take(Closer);
	}

	/** Appends digits to `Sum`, and says how many there were. */
	double Digits(double& Sum)
	{
		const size_t First = At;
		for (; AtDigit(); ++At) Sum = Sum * 10 + (Next() - '0');
		return static_cast<double>(At - First);
	}

	// By hand, because strtod wants a decimal comma in some locales.
	bool Decimal(double& Out)
	{
		const double Sign = Take("-") ? -1 : 1;
		double Mantissa = 0, Places = 0, Exponent = 0;
		if (Digits(Mantissa) == 0) return false;
		if (Take(".")) Places = Digits(Mantissa);
		if (Take("e") || Take("E"))
		{
			const bool bNegative = !Take("+") && Take("-");
			if (Digits(Exponent) == 0) return false;
			Exponent *= bNegative ? -1 : 1;
		}
		Out = Sign * Mantissa / std::pow(10.0, Places - Exponent);
		return std::isfinite(Out);
	}

	bool Quoted(std::string& Out)
	{
		if (!Take("\"")) return false;
		while (At < Source.size())
		{
			if (Take("\"")) return true;
			if (Take("\\u"))
			{
				if (!CodePoint(Out)) return false;
			}
			else if (Take("\\"))
			{
				const size_t Escape = std::string_view("\"\\/bfnrt").find(Next());
				if (Escape == std::string_view::npos) return false;
				Out += "\"\\/\b\f\n\r\t"[Escape];
				++At;
			}
			else Out += Source[At++];
		}
		return false;
	}

	bool FourHexDigits(size_t& Out)
	{
		for (int Digit = 0; Digit < 4; ++Digit, ++At)
		{
			const size_t Place = std::string_view("0123456789abcdefABCDEF").find(Next());
			if (Place == std::string_view::npos) return false;
			Out = Out * 16 + (Place < 16 ? Place : Place - 6);
		}
		return true;
	}

	bool CodePoint(std::string& Utf8)
	{
		size_t Code = 0, Second = 0;
		if (!FourHexDigits(Code)) return false;
		if (Code >= 0xD800 && Code < 0xDC00)
		{
			if (!Take("\\u") || !FourHexDigits(Second)) return false;
			Code = 0x10000 + ((Code & 0x3FF) << 10) + (Second & 0x3FF);
		}
		const int Extra = (Code >= 0x80) + (Code >= 0x800) + (Code >= 0x10000);
		const size_t Leads[] = {0, 0xC0, 0xE0, 0xF0};
		Utf8 += static_cast<char>(Leads[Extra] | Code >> 6 * Extra);
		for (int Left = Extra - 1; Left >= 0; --Left) Utf8 += static_cast<char>(0x80 | (Code >> 6 * Left & 0x3F));
		return true;
	}

	std::string_view Source;
};
} // namespace

const JsonValue& JsonValue::operator[](std::string_view Key) const
{
	static const JsonValue Missing;
	for (size_t Index = 0; Index < Keys.size(); ++Index)
	{
		if (Keys[Index] == Key) return Items[Index];
	}
	return Missing;
}

bool ParseJson(std::string_view Source, JsonValue& Out, std::string& Problem)
{
	JsonParser Parser(Source);
	Out = {};
	if (Parser.Document(Out)) return true;
	Problem = "the JSON is damaged or cut off near byte " + std::to_string(Parser.At);
	return false;
}

std::string QuoteJson(std::string_view Text)
{
	std::string Result = "\"";
	for (const char Letter : Text)
	{
		if (Letter == '"' || Letter == '\\') Result += '\\';
		Result += static_cast<unsigned char>(Letter) < ' ' ? ' ' : Letter;
	}
	return Result + '"';
}
} // namespace Footwork
