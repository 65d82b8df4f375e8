(** Chapter 9: the approximation theorem. Given D blocks, build the network of
    Ch09_Network.v on the finest grid that fits, and choose its gaps well. *)
From Lemmaformer Require Export Ch09_Network.

(** * At most D blocks are enough *)

(** g has at most D blocks of the stated shape, stays within K, and is within
    [eps] of f. *)
Definition approximates d L K (D : nat) f (eps : R) (g : Transformer R) :=
  (length (blocks g) <= D)%nat /\ one_attention_layer d g /\
  bounded_by d L K (forward d L g) /\ L2_below d L f (forward d L g) eps.

(** At most one block has a head with W_O ≠ 0. *)
Definition at_most_one_active (g : Transformer R) : Prop :=
  exists before B after,
    blocks g = before ++ B :: after /\ Forall idle (before ++ after).

(** A block whose weights are all zero is the identity, so it is enough to use
    at most D blocks, of any shape that such a block has. *)
Lemma padded (shaped : Block R -> Prop) d L g D :
  shaped (lone REALS (no_neurons REALS)) ->
  Forall shaped (blocks g) -> at_most_one_active g ->
  (length (blocks g) <= D)%nat ->
  exists g', length (blocks g') = D /\ Forall shaped (blocks g') /\
    at_most_one_active g' /\ forward d L g' = forward d L g.
Proof.
  intros zero shape (before & B & after & parts & others) fits.
  set (extra :=
    map (lone REALS) (repeat (no_neurons REALS) (D - length (blocks g)))).
  exists {| encoding := encoding g; blocks := blocks g ++ extra |}.
  unfold at_most_one_active, forward.
  cbn [blocks encoding].
  repeat split.
  - unfold extra.
    rewrite app_length, map_length, repeat_length.
    lia.
  - apply Forall_app.
    split; [exact shape|].
    apply Forall_map, Forall_forall.
    intros F ->%repeat_spec.
    exact zero.
  - exists before, B, (after ++ extra).
    split.
    + now rewrite parts, <- app_assoc.
    + rewrite app_assoc.
      apply Forall_app.
      split; [easy | apply lone_idle].
  - extensionality X.
    unfold extra.
    rewrite fold_left_app, lone_blocks.
    extensionality j.
    apply stack_keeps; [|reflexivity].
    intros F x ->%repeat_spec <-.
    now apply silent_feed_forward.
Qed.

(** * The finest grid that fits *)

Lemma three_n_below_power n : (3 * n <= 3 ^ n)%nat.
Proof. induction n as [|[|n] IH]; simpl in *; lia. Qed.

Lemma base_below_power m n : (1 <= m -> 1 <= n -> m <= m ^ n)%nat.
Proof.
  intros Hm Hn.
  rewrite <- (Nat.pow_1_r m) at 1.
  apply Nat.pow_le_mono_r; lia.
Qed.

(** Let M be the largest whole number with 3 n Mⁿ ≤ D. Since M + 1 is too large,
    D ≤ 3 n (2M)ⁿ ≤ (6M)ⁿ. *)
Lemma largest_grid n D : (1 <= n -> 3 * n <= D ->
  exists M, 1 <= M /\ 3 * n * M ^ n <= D <= (6 * M) ^ n)%nat.
Proof.
  intros Hn HD.
  assert (exists M, 1 <= M /\ 3 * n * M ^ n <= D < 3 * n * S M ^ n)%nat
    as (M & HM & fits & too_large).
  { (* Count down from a number that is too large. *)
    assert (start : (D < 3 * n * S D ^ n)%nat).
    { pose proof (base_below_power (S D) n).
      nia. }
    revert start.
    generalize D at 2.
    intros m.
    induction m as [|m IH]; intros too_large.
    - rewrite Nat.pow_1_l in too_large.
      lia.
    - destruct (le_lt_dec (3 * n * S m ^ n) D); [exists (S m); lia|auto]. }
  exists M.
  repeat split; [assumption..|].
  replace (6 * M)%nat with (3 * (2 * M))%nat by lia.
  rewrite Nat.pow_mul_l.
  apply Nat.lt_le_incl, (Nat.lt_le_trans _ _ _ too_large), Nat.mul_le_mono.
  - apply three_n_below_power.
  - apply Nat.pow_le_mono_l.
    lia.
Qed.

(** * The rate *)

Section Rate.
Variables (d L D : nat) (alpha K : R) (f : sequence -> sequence).
Hypotheses (Hd : (1 <= d)%nat) (HL : (1 <= L)%nat) (HD : (1 <= D)%nat).
Hypotheses (Halpha : 0 < alpha <= 1) (HK : 0 < K) (Hf : holder d L alpha K f).
Let d0 := INR (d * L).
Let rate := Rpower (INR D) (- alpha / d0).

Let at_least_one : 1 <= d0.
Proof.
  apply (le_INR 1).
  nia.
Qed.

Let root_shrinks x : 1 <= x -> Rpower x alpha <= x.
Proof.
  intros Hx.
  rewrite <- (Rpower_1 x) at 2 by lra.
  apply Rle_Rpower; lra.
Qed.

(** If D ≤ b^d₀, then D^(−α/d₀) ≥ b^(−α). *)
Let rate_above b : (1 <= b)%nat -> (D <= b ^ (d * L))%nat ->
  1 <= Rpower (INR b) alpha * rate.
Proof.
  intros Hb%lt_0_INR small%le_INR.
  rewrite pow_INR, <- Rpower_pow in small by exact Hb.
  fold d0 in small.
  replace 1 with (Rpower (INR D) (alpha / d0) * rate).
  - apply Rmult_le_compat_r; [left; apply Rpower_pos|].
    replace alpha with (d0 * (alpha / d0)) at 2 by (field; lra).
    rewrite <- Rpower_mult.
    apply Rle_Rpower_l.
    + left.
      apply Rdiv_lt_0_compat; lra.
    + split; [now apply lt_0_INR|exact small].
  - unfold rate.
    rewrite <- Rpower_plus.
    replace (_ + _) with 0 by lra.
    now apply Rpower_O, lt_0_INR.
Qed.

(** Few blocks. Let g be the clip alone. *)
Lemma few_blocks : (D < 3 * (d * L))%nat ->
  exists g, approximates d L K D f (9 * d0 * K * rate) g.
Proof.
  intros few.
  set (g := assemble REALS [] (idle_head REALS) [clip_layer REALS d K 0]).
  destruct (assemble_shape d [] (idle_head REALS) [clip_layer REALS d K 0])
    as [shape _]; try easy.
  { intros F [<-|[]].
    cbn [width clip_layer].
    lia. }
  assert (bounded : bounded_by d L K (forward d L g)).
  { intros X j i _ Hi.
    unfold g.
    rewrite forward_assemble by easy.
    cbn [stack fold_left].
    rewrite clip_layer_acts by exact Hi.
    unfold clip.
    clear - HK.
    relus. }
  exists g.
  do 3 (split; [assumption|]).
  (* The rate is at least 1/3, so the bound is at least 3 d₀ K. *)
  assert (third : 1 <= 3 * rate).
  { pose proof (three_n_below_power (d * L)).
    eapply Rle_trans; [apply (rate_above 3); lia|].
    apply Rmult_le_compat_r; [left; apply Rpower_pos|].
    replace (INR 3) with 3 by (simpl; lra).
    apply root_shrinks.
    lra. }
  assert (0 < d0 * K) by nra.
  apply integral_weaken with ((3 * d0 * K) ^ 2); [apply pow_incr; nra|].
  (* Each entry is off by at most 2K. *)
  apply (integral_of_bounded _ _ _ (d0 * (2 * K) ^ 2)).
  - assert (0 < d0 * K * K) by nra.
    nra.
  - intros X.
    now apply (error_anywhere d L alpha).
Qed.

(** On a grid with D ≤ (6M)^d₀, we have (√d₀/M)^α ≤ 6 √d₀ D^(−α/d₀). *)
Lemma step_against_rate M : (1 <= M)%nat -> (D <= (6 * M) ^ (d * L))%nat ->
  Rpower (sqrt d0 / INR M) alpha <= 6 * sqrt d0 * rate.
Proof.
  intros HM fine.
  apply rate_above in fine; [|lia].
  assert (1 <= INR M) by now apply (le_INR 1).
  assert (1 <= sqrt d0) by (apply sqrt_dim; nia).
  assert (product : Rpower (sqrt d0 / INR M) alpha * Rpower (INR (6 * M)) alpha
                    <= 6 * sqrt d0).
  { rewrite Rpower_mult_distr;
      [|apply Rdiv_lt_0_compat; lra|apply lt_0_INR; lia].
    replace (_ * INR (6 * M)) with (6 * sqrt d0)
      by (rewrite mult_INR; simpl; field; lra).
    apply root_shrinks.
    lra. }
  pose proof (Rpower_pos (sqrt d0 / INR M) alpha) as positive.
  assert (positive' : 0 < rate) by apply Rpower_pos.
  clear - fine product positive positive'.
  nra.
Qed.

(** Many blocks. Use the network of H-4.12 on the finest grid that fits. *)
Lemma many_blocks : (3 * (d * L) <= D)%nat ->
  exists g, approximates d L K D f (9 * d0 * K * rate) g.
Proof.
  intros many.
  (* The grid. *)
  destruct (largest_grid (d * L) D) as (M & HM & fits & fine); [nia|easy|].
  apply (step_against_rate M HM) in fine.
  set (r := Rpower (sqrt d0 / INR M) alpha) in *.
  assert (positive : 0 < r) by apply Rpower_pos.
  destruct (sqrt_dim (d * L)) as [root square]; [nia|].
  fold d0 in root, square.
  (* The gaps. This η is at most 1/4. *)
  set (eta := r ^ 2 / (4 * d0)).
  assert (Heta : 0 < eta <= 1 / 4).
  { assert (small : r <= sqrt d0).
    { apply Rle_trans with (Rpower (sqrt d0) alpha); [|now apply root_shrinks].
      assert (1 <= INR M) by now apply (le_INR 1).
      assert (sqrt d0 / INR M * INR M = sqrt d0) by (field; lra).
      apply Rle_Rpower_l; nra. }
    assert (eta * (4 * d0) = r ^ 2) by (unfold eta; field; lra).
    assert (0 < r ^ 2 <= d0) by nra.
    nra. }
  destruct (bounded_width d L M eta K) as (network & each & _); auto; [lra|].
  destruct (each alpha f Halpha Hf) as
    ((depth & _ & bounded & close) & all_narrow & active).
  exists (network f).
  split; [|split; [|split]].
  - (* Each of the three terms in its depth is at most d₀ M^d₀. *)
    rewrite depth.
    assert (M <= M ^ (d * L))%nat by (apply base_below_power; nia).
    assert (1 <= L <= d * L)%nat by nia.
    nia.
  - destruct active as (before & B & after & H & i & split_up & others & _).
    split; [exact all_narrow|].
    now exists before, B, after.
  - exact bounded.
  - (* It makes the two terms of the error bound equal. Finally, 72 < 81. *)
    revert close.
    apply integral_weaken.
    rewrite Rpower_twice.
    fold d0 r.
    replace (_ + _) with (2 * d0 * K ^ 2 * r ^ 2) by (unfold eta; field; lra).
    assert (squared : r ^ 2 <= 36 * d0 * rate ^ 2).
    { rewrite <- square.
      clear - fine positive.
      nra. }
    apply (Rmult_le_compat_l (2 * d0 * K ^ 2)) in squared; [|nra].
    pose proof (pow2_ge_0 (d0 * K * rate)).
    lra.
Qed.

(** Any D ≥ (9 d₀ K/ε)^(d₀/α) makes the bound at most ε. *)
Lemma enough_blocks eps : 0 < eps ->
  Rpower (9 * d0 * K / eps) (d0 / alpha) <= INR D ->
  0 <= 9 * d0 * K * rate <= eps.
Proof.
  intros Heps deep.
  set (c := 9 * d0 * K / eps) in *.
  assert (0 < c) by (apply Rdiv_lt_0_compat; nra).
  assert (root : c <= Rpower (INR D) (alpha / d0)).
  { rewrite <- (Rpower_1 c) by assumption.
    replace 1 with (d0 / alpha * (alpha / d0)) by (field; lra).
    rewrite <- Rpower_mult.
    apply Rle_Rpower_l.
    - left.
      apply Rdiv_lt_0_compat; lra.
    - split; [apply Rpower_pos|exact deep]. }
  unfold rate.
  replace (- alpha / d0) with (- (alpha / d0)) by lra.
  rewrite Rpower_Ropp.
  set (p := Rpower (INR D) (alpha / d0)) in *.
  assert (9 * d0 * K * / p * p = c * eps) by (unfold c; field; lra).
  split; nra.
Qed.
End Rate.

(** * The theorem *)

(** Reading of H-4.1: The L² error is below ε if the squared error lies under
    finitely many boxes of total volume below ε². *)

(** Twin of H-4.1. D − 1 < x ≤ D says that D is x rounded up. *)
Theorem approximation_theorem (d L D : nat) (alpha K : R) f :
  (1 <= d)%nat -> (1 <= L)%nat -> 0 < alpha <= 1 -> 0 < K ->
  holder d L alpha K f ->
  (1 <= D)%nat ->
  let d0 := INR (d * L) in
  exists g : Transformer R,
    length (blocks g) = D /\
    L2_below d L f (forward d L g)
      (9 * d0 * K * Rpower (INR D) (- alpha / d0)) /\
    one_attention_layer d g /\
    bounded_by d L K (forward d L g) /\
    (* In particular: *)
    (forall eps, 0 < eps ->
       INR D - 1 < Rpower (9 * d0 * K / eps) (d0 / alpha) <= INR D ->
       L2_below d L f (forward d L g) eps).
Proof.
  intros Hd HL Halpha HK Hf HD d0.
  assert (exists g, approximates d L K D f
                      (9 * d0 * K * Rpower (INR D) (- alpha / d0)) g)
    as (short & fits & shape & bounded & close).
  { destruct (le_lt_dec (3 * (d * L)) D).
    - now apply many_blocks.
    - now apply few_blocks. }
  (* Fill up with zero blocks. *)
  destruct shape as [all_narrow active].
  destruct (padded (narrow d) d L short D)
    as (g & depth & narrow' & active' & same); [|assumption..|].
  { split; [apply Nat.le_0_l | now eexists]. }
  assert (shape' : one_attention_layer d g) by now split.
  exists g.
  rewrite same.
  do 4 (split; [assumption|]).
  (* The stated D makes the bound at most ε. *)
  intros eps Heps [_ deep].
  revert close.
  now apply integral_weaken, pow_incr, enough_blocks.
Qed.

(** Example for H-4.1. For the running example and ε = 1/2, the theorem asks for
    36² = 1296 blocks. *)
Example running_example_within_one_half : exists g,
  length (blocks g) = (36 * 36)%nat /\
  L2_below 1 2 running_example (forward 1 2 g) (1 / 2).
Proof.
  pose proof running_example_is_holder.
  destruct (approximation_theorem 1 2 (36 * 36) 1 1 running_example)
    as (g & depth & _ & _ & _ & tolerance); try (assumption || lia || lra).
  exists g.
  split; [exact depth|].
  apply tolerance; [lra|].
  replace (INR (1 * 2) / 1) with (INR 2) by (simpl; lra).
  rewrite Rpower_pow, (mult_INR 36); simpl; lra.
Qed.
