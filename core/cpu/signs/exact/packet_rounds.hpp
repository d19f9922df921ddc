// The sides that wind_packet gives some packets' unclear samples, from as few of its sums as will
// tell.
//
// Its last round is the first that leaves no sample in doubt, and gives each the side of its sum.
// That is the true side, unless the sample's margin is within the sum's error.
#pragma once

#include "core/cpu/signs/brick_windings.hpp"
#include "core/cpu/signs/exact/packet_terms.hpp"

namespace sdfbake {

class PacketRounds {
 public:
  // What the shared sum may be off by, beyond its bound.
  static constexpr float kRounding = 7e-4F;

  static constexpr int kPackets = PacketTerms::kPackets;

  SDFBAKE_SHARED explicit PacketRounds(const CapTreeView& tree) : rule_(tree.rule), terms_(tree) {}

  // Of at most kPackets. It is quickest if they are many, and close together.
  SDFBAKE_SHARED void decide_unclear(std::span<PacketWindings> all) {
    known_ = all.data();
    for (int packet = 0; packet < std::ssize(all); ++packet) terms_.put(packet, all[packet].first);
    uint32_t packets = (1U << all.size()) - 1;
    for (bool may_skip = true; packets != 0; may_skip = false) packets = wind(packets, may_skip);
  }

 private:
  // A round seldom lowers the error by less than this factor.
  static constexpr float kLeastGain = 5;

  // What the margins foretell of one round for one packet.
  struct Outlook {
    float margin;  // the least
    float margin_if_last;
    float error;
    float risk;   // if this round is the last, a greater margin means the true side
    float doubt;  // a greater margin means no doubt; negative if there can be none
  };

  SDFBAKE_SHARED Outlook outlook_of(int packet) const {
    // Bounds on how far from the threshold every sum is, in a last round.
    const float least = greater(terms_.errors(packet).least_claimed - kSlack, 0.0F);
    const float most = terms_.errors(packet).most_claimed - kSlack;
    const float error = terms_.errors(packet).tight + kRounding;
    const float margin = known_[packet].least_margin();
    return {margin, greater(margin, least - error), error, greater(error - least, 0.0F),
            most > 0 ? error + most : -kFar};
  }

  // A round need not be summed if, were it the last, it and all later ones would give a packet its
  // true sides. Returns the packets for which a later round was too coarse for that after all.
  SDFBAKE_SHARED uint32_t wind(uint32_t packets, bool may_skip) {
    uint32_t mistaken = 0;
    // The least margin that a packet has if a round that it skipped was its last.
    float supposed[kPackets];
    std::fill_n(supposed, kPackets, kFar);
    float tolerance = kFirstTolerance;
    for (int round = 0; packets != 0; ++round, tolerance *= kRefinement) {
      round % PacketWalk::kRounds == 0 ? terms_.walk(packets, tolerance, PacketWalk::kRounds)
                                       : terms_.refine();
      uint32_t to_sum = 0;
      for (uint32_t rest = packets; rest != 0; rest &= rest - 1) {
        const int packet = lowest_bit(rest);
        const uint32_t bit = 1U << packet;
        const Outlook outlook = outlooks_[packet] = outlook_of(packet);
        const float next_risk = terms_.errors(packet).tight / kLeastGain + kRounding;
        if (!(greater(supposed[packet], outlook.margin) > outlook.risk)) {
          mistaken |= bit;
        } else if (outlook.doubt < 0) {
          (outlook.margin > outlook.risk ? packets : to_sum) ^= bit;
        } else if (may_skip && outlook.margin_if_last > greater(outlook.risk, next_risk)) {
          supposed[packet] = lesser(supposed[packet], outlook.margin_if_last);
        } else {
          to_sum |= bit;
        }
      }
      packets &= ~(mistaken | sum_round(to_sum));
    }
    return mistaken;
  }

  // Returns the packets for which this round is the last.
  SDFBAKE_SHARED uint32_t sum_round(uint32_t packets) {
    list_likeliest_doubts(packets);
    // A loop, so that the sums are compiled once.
    for (int pass = 0; pass < 2; ++pass) {
      if (pass == 1) list_all_unknown(packets);
      packets &= ~sum_listed();
    }
    for (size_t i = 0; i < count_; ++i) {
      const int packet = PacketTerms::packet_of(listed_[i]);
      if ((packets >> packet & 1) != 0)
        known_[packet].decide(PacketTerms::lane_of(listed_[i]), outside_counts(sums_[i], rule_));
    }
    return packets;
  }

  // One doubt is enough. But a round that tells more than is known spares the next some samples.
  SDFBAKE_SHARED void list_likeliest_doubts(uint32_t packets) {
    for (count_ = 0; packets != 0; packets &= packets - 1) {
      const int packet = lowest_bit(packets);
      const Outlook outlook = outlooks_[packet];
      const uint64_t lanes = outlook.doubt < 0 ? 0 : known_[packet].within(outlook.margin);
      if (lanes != 0 && known_[packet].errors[__builtin_ctzll(lanes)] < 1.5F * outlook.error)
        listed_[count_++] = PacketTerms::number_of(packet, __builtin_ctzll(lanes));
    }
  }

  SDFBAKE_SHARED void list_all_unknown(uint32_t packets) {
    for (count_ = 0; packets != 0; packets &= packets - 1) {
      const int packet = lowest_bit(packets);
      const float most = greater(outlooks_[packet].doubt, outlooks_[packet].risk);
      for (uint64_t lanes = known_[packet].within(most); lanes != 0; lanes &= lanes - 1)
        listed_[count_++] = PacketTerms::number_of(packet, __builtin_ctzll(lanes));
    }
  }

  // Widens the samples' margins where it can. Returns the packets that are in doubt.
  SDFBAKE_SHARED uint32_t sum_listed() {
    terms_.sum({listed_, count_}, sums_);
    uint32_t doubts = 0;
    for (size_t i = 0; i < count_; ++i) {
      const int packet = PacketTerms::packet_of(listed_[i]), n = PacketTerms::lane_of(listed_[i]);
      PacketWindings& known = known_[packet];
      if ((doubts >> packet & 1) == 0 && terms_.doubts(packet, sums_[i], known.counts[n]))
        doubts |= 1U << packet;
      const float winding = static_cast<float>(known.counts[n]) - sums_[i];
      const float margin = std::abs(std::abs(winding) - kInsideFrom) - outlooks_[packet].error;
      if (!(margin > known.margins[n])) continue;
      known.windings[n] = winding;
      known.margins[n] = margin;
      known.errors[n] = outlooks_[packet].error;
    }
    return doubts;
  }

  InsideIs rule_;
  PacketWindings* known_ = nullptr;
  PacketTerms terms_;
  Outlook outlooks_[kPackets] = {};
  int listed_[kPackets * kPacketSamples];
  float sums_[kPackets * kPacketSamples];
  size_t count_ = 0;
};

}  // namespace sdfbake
