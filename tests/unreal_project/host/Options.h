// Reading the host's options and files, and printing its lines.
#pragma once

#include "MujocoStage.h"

inline std::string ReadFile(const std::string& Path)
{
	std::FILE* File = std::fopen(Path.c_str(), "rb");
	if (!File) Die("cannot open " + Path);
	std::string Content;
	char Block[4096];
	while (const size_t Size = std::fread(Block, 1, sizeof(Block), File)) Content.append(Block, Size);
	std::fclose(File);
	return Content;
}

inline std::string Show(double Value) { return std::to_string(Value); }
inline std::string Show(const std::string& Text) { return QuoteJson(Text); }
inline std::string Show(Vec V);

template <class Item>
std::string Show(const std::vector<Item>& Items)
{
	std::string Text;
	for (const Item& Each : Items) Text += (Text.empty() ? "" : ",") + Show(Each);
	return "[" + Text + "]";
}

inline std::string Show(Vec V) { return Show(std::vector{V.X, V.Y, V.Z}); }
inline std::string Show(Quat Q) { return Show(std::vector{Q.W, Q.X, Q.Y, Q.Z}); }

/** Prints `[Kind, Values...]`. */
template <class... Types>
void Print(const char* Kind, const Types&... Values)
{
	std::puts(("[" + QuoteJson(Kind) + (("," + Show(Values)) + ...) + "]").c_str());
}

inline double Option(const JsonValue& Value, double Default) { return Value.IsNull() ? Default : Value.Number; }
inline Vec VecOf(const JsonValue& List) { return List.IsNull() ? Vec{} : Vec{List.Items[0].Number, List.Items[1].Number, List.Items[2].Number}; }

inline BrainCard CardOf(const JsonValue& Options)
{
	BrainCard Card;
	std::string Problem;
	if (!ReadCard(ReadFile(Options["brain"].Text + "/character.json"), Card, Problem)) Die(Problem);
	return Card;
}

/** From a position and a rotation in one list. */
inline Pose PoseOf(const JsonValue& List) { return {VecOf(List), {List.Items[3].Number, List.Items[4].Number, List.Items[5].Number, List.Items[6].Number}}; }
